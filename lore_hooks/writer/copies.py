"""Copies of overwritten and deleted memories: `saved/<project id>/<time>/<path in the store>`.

They are made only where the history cannot keep the text. Beside each lies the index as it was,
so that the memory's pointer can come back too. In format 1 the first folder is named after the
project's root.
"""

import os
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project, open_project
from lore_hooks.state import projects
from lore_hooks.util import dirs, files, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError


@dataclass(frozen=True)
class Copy:
    file_name: str
    data: bytes
    mode: int
    index: list[str]


def _folder() -> Path:
    return dirs.state() / "saved"


def new_folder(project: Project, store: Store) -> Path:
    """Return a new folder for the copies of one change, with the index as it is now."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()) + "-" + os.urandom(3).hex()
    folder = _folder() / project.id / moment
    files.make_folder(folder, 0o700)
    files.replace(folder / INDEX_FILE, files.read_if_present(store.folder / INDEX_FILE) or b"")
    return folder


def add(folder: Path, original: Path, file_name: str, data: bytes) -> Path:
    """Save a copy, with the original's mode, and return its path."""
    files.replace(folder / file_name, data, _mode(original) if original.exists() else 0o600)
    return folder / file_name


def is_copy(path: Path) -> bool:
    """Whether it is meant as the path of a copy, and not as a memory's name."""
    return path.is_absolute() or dirs.inside(os.path.realpath(path), os.path.realpath(_folder()))


def folders(project: Project) -> list[Path]:
    """The folder of each saving from this project."""
    owners = [project.id]
    for checkout in project.checkouts:
        if not os.path.exists(checkout) or project.owns(checkout):
            owners.append(_format_1_name(checkout))
    return [folder for owner in owners for folder in dirs.subfolders(_folder() / owner)]


def _split(path: Path) -> tuple[Path, str]:
    """The folder of one saving, and the memory's path in its store."""
    path = path.resolve()
    saved = _folder().resolve()
    parts: tuple[str, ...] = ()
    if path.is_relative_to(saved):
        parts = path.relative_to(saved).parts
    if len(parts) < 3 or path.suffix.lower() != ".md" or parts[2] == INDEX_FILE:
        raise LoreError(f"{path} is not one of the memories that lore keeps under {saved}")
    return saved.joinpath(*parts[:2]), "/".join(parts[2:])


def read(path: Path) -> Copy:
    folder, file_name = _split(path)
    index = files.read_if_present(folder / INDEX_FILE) or b""
    return Copy(file_name, files.read(path), _mode(path), Document.of(index).lines)


def project_of(path: Path) -> str:
    """A folder in the project that the copy is from."""
    folder, _ = _split(path)
    owner = folder.parent.name
    here = open_project()
    if here.id == owner:
        return here.layout.top
    for checkout in here.checkouts:
        if _format_1_name(checkout) == owner and here.owns(checkout):
            return here.layout.top
    for known in projects.read():
        is_named = owner in (known.id, _format_1_name(known.root))
        if is_named and os.path.isdir(known.root) and open_project(known.root).id == known.id:
            return known.root
    raise LoreError(
        f"nothing was changed: {path} is from another project, {owner}. "
        "Run this there, or say where it goes with --project."
    )


def _format_1_name(root: str) -> str:
    return f"{os.path.basename(root)[:40]}-{text.digest(root)[:8]}"


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)
