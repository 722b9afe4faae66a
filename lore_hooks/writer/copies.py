"""Copies of overwritten and deleted memories: `saved/<project>/<time>/<path in the store>`.

Beside each lies the index as it was, so that the memory's pointer can come back too.
"""

import os
import shlex
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from lore_hooks import dirs, files, text
from lore_hooks.encoding import Document
from lore_hooks.errors import LoreError
from lore_hooks.project import Project
from lore_hooks.stores.pointers import INDEX_FILE
from lore_hooks.stores.store import Store


@dataclass(frozen=True)
class Copy:
    file_name: str
    data: bytes
    mode: int
    index: list[str]


def _folder() -> Path:
    return dirs.state() / "saved"


def keep(project: Project, store: Store, file_name: str, data: bytes, index: bytes) -> str:
    """Returns the command that restores the copy."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()) + "-" + os.urandom(3).hex()
    owner = f"{project.root.name[:40]}-{text.digest(project.layout.root)[:8]}"
    folder = _folder() / owner / moment
    try:
        files.make_folder(folder, 0o700)
        files.replace(folder / file_name, data, _mode(store.folder / file_name))
        files.replace(folder / INDEX_FILE, index)
    except OSError as error:
        raise LoreError(
            f"nothing was changed, because no copy of the old text could be kept in {_folder()}: "
            f"{error.strerror}"
        ) from None
    return shlex.join(["lore", "restore", str(folder / file_name), "--project", project.layout.top])


def read(path: Path) -> Copy:
    path, saved = path.resolve(), _folder().resolve()
    parts = path.relative_to(saved).parts if path.is_relative_to(saved) else ()
    if len(parts) < 3 or path.suffix.lower() != ".md" or parts[2] == INDEX_FILE:
        raise LoreError(f"{path} is not one of the memories that lore keeps under {saved}")
    index = files.read_if_present(saved.joinpath(*parts[:2], INDEX_FILE)) or b""
    return Copy("/".join(parts[2:]), files.read(path), _mode(path), Document.of(index).lines)


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)
