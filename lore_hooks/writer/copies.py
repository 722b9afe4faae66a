"""Copies of overwritten and deleted memories: `saved/<project>/<time>/<path in the store>`."""

import os
import shlex
import time
from pathlib import Path

from lore_hooks import dirs, files, text
from lore_hooks.errors import LoreError
from lore_hooks.project import Project


def _folder() -> Path:
    return dirs.state() / "saved"


def keep(project: Project, file_name: str, data: bytes) -> Path:
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()) + "-" + os.urandom(3).hex()
    owner = f"{project.root.name[:40]}-{text.digest(project.layout.root)[:8]}"
    path = _folder() / owner / moment / file_name
    try:
        dirs.state().mkdir(mode=0o700, parents=True, exist_ok=True)
        files.replace(path, data, 0o600)
    except OSError as error:
        raise LoreError(
            f"nothing was changed, because no copy of the old text could be kept in {_folder()}: "
            f"{error.strerror}"
        ) from None
    return path


def file_name(copy: Path) -> str:
    """The path in the store that a copy was taken from."""
    copy, folder = copy.resolve(), _folder().resolve()
    parts = copy.relative_to(folder).parts[2:] if copy.is_relative_to(folder) else ()
    if not parts or copy.suffix.lower() != ".md":
        raise LoreError(f"{copy} is not one of the copies that lore keeps under {folder}")
    return "/".join(parts)


def restore_command(project: Project, copy: Path) -> str:
    return shlex.join(["lore", "restore", str(copy), "--project", project.layout.top])
