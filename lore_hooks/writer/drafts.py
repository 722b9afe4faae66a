"""The files that an editor works on: `drafts/<project id>/<digest of the note's id>/*.md`.

A draft is plain Markdown. It lies outside the store, so that no agent reads a half-made edit, and
it stays until its text is in the note.
"""

import os
import re
from pathlib import Path

from lore_hooks.project import Project
from lore_hooks.util import dirs, files, text


def _folder(project: Project, memory_id: str) -> Path:
    return dirs.state() / "drafts" / project.id / text.digest(memory_id)


def create(project: Project, memory_id: str, data: bytes, base: bytes) -> Path:
    """`base` is the note's file as it is now."""
    folder = _folder(project, memory_id)
    files.make_folder(dirs.state(), 0o700)
    files.make_folder(folder, 0o700)
    title = re.sub(r"[^A-Za-z0-9]+", "-", memory_id.partition(":")[2])[-60:].strip("-")
    path = folder / f"{title or 'note'}-{os.urandom(3).hex()}{_ending(base)}"
    files.replace(path, data, 0o600)
    return path


def _ending(base: bytes) -> str:
    return f"-{text.digest(base)[:8]}.md"


def is_based_on(draft: Path, base: bytes) -> bool:
    return draft.name.endswith(_ending(base))


def of(project: Project, memory_id: str) -> list[Path]:
    return sorted(_folder(project, memory_id).glob("*.md"))


def erase(project: Project, memory_id: str) -> None:
    """With the swap files and backups that an editor left."""
    import shutil

    folder = _folder(project, memory_id)
    if folder.exists():
        shutil.rmtree(folder)
