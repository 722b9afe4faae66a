"""Keep text that a write would otherwise lose, and say how to get it back.

A file's old text goes into the history. Where the history cannot keep it, a copy is saved in the
state folder, as `saved/<project id>/<time>/<path in the store>`. Beside the copy lies the index as
it was, so that the memory's pointer can be restored too. In format 1, the first folder is named
after the project's root.

A draft is the Markdown file that an editor works on: `drafts/<project id>/<digest of the memory's
id>/*.md`. It lies outside the store, so that no agent reads a half-made edit, and it stays until
its text is in the memory.
"""

import os
import re
import shlex
import shutil
import stat
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.git.layout import find_layout
from lore_hooks.history import database, versions
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project, open_project
from lore_hooks.state import projects
from lore_hooks.util import dirs, files, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError


class OldText(NamedTuple):
    """Where a replaced text is kept."""

    # The command that restores the text.
    command: str
    # The text is kept either as a version in the history or as a copy.
    version: str | None = None
    copy: Path | None = None


class Keeper:
    """Keeps the old texts of one change to a store: in the history, or else as copies."""

    def __init__(self, project: Project, store: Store) -> None:
        self._project = project
        self._store = store

    def keep(self, texts: Mapping[str, bytes]) -> tuple[dict[str, OldText], dict[str, Exception]]:
        """Keep the texts. Return where each is kept, and the errors for those that are not."""
        kept = self._find_in_history(texts)
        failures: dict[str, Exception] = {}
        for name in texts.keys() - kept.keys():
            try:
                kept[name] = self._copy(name, texts[name])
            except OSError as error:
                failures[name] = LoreError(
                    f"{self._store.folder / name} was not changed, because no copy of its old "
                    f"text could be kept in {dirs.state()}: {error.strerror}"
                )
        return kept, failures

    def discard(self, old_text: OldText) -> None:
        """Delete the copy of a file that was not changed after all."""
        if old_text.copy and old_text.copy.name != INDEX_FILE:
            with suppress(OSError):
                files.delete(old_text.copy)

    def _find_in_history(self, texts: Mapping[str, bytes]) -> dict[str, OldText]:
        project, prefix = self._project, self._store.prefix
        if not project.settings.history_days or prefix != shared.PREFIX:
            return {}
        # This also records the index as it is, whether or not it is among the texts.
        recall.refresh(project)
        found = {}
        if texts and database.exists(project):
            with suppress(OSError, LoreError), database.opened(project) as db:
                for name, data in texts.items():
                    key = text.from_file_name(name[:-3])
                    last = versions.latest(db, prefix + key)
                    if last and last.replaced is None and versions.read_data(db, last) == data:
                        found[name] = OldText(restore_command(project, key, prefix), last.short)
        return found

    def _copy(self, name: str, data: bytes) -> OldText:
        path = self._store.folder / name
        if self._store.prefix != shared.PREFIX:
            # A linked folder has no history, and `lore restore` does not write to it.
            copy = create_draft(self._project, self._store.prefix + name[:-3], data, data)
        else:
            copy = _save_copy(self._copies_folder, path, name, data)
            if name != INDEX_FILE:
                return OldText(shlex.join(["lore", "restore", str(copy)]), copy=copy)
        return OldText(shlex.join(["cp", str(copy), str(path)]), copy=copy)

    @cached_property
    def _copies_folder(self) -> Path:
        return _new_copies_folder(self._project, self._store)


@dataclass(frozen=True)
class SavedCopy:
    """A saved copy of a memory, with the lines of the index at that time."""

    file_name: str
    data: bytes
    mode: int
    index: list[str]


def mark_forgotten(project: Project, memory_ids: Iterable[str]) -> None:
    """Record that these deletions were meant, so that `lore restore --deleted` leaves them out."""
    if not database.exists(project):
        return
    with suppress(OSError, LoreError), database.opened(project) as db:
        for memory_id in memory_ids:
            if last := versions.latest(db, memory_id):
                versions.mark_forgotten(db, last)


def restore_command(project: Project, key: str, prefix: str = "") -> str:
    """Return the shell command that restores a memory's previous version."""
    # Without its prefix, such a key would be taken for an option or for the path of a copy.
    name = prefix + key if key.startswith("-") or key.lower().endswith(".md") else key
    return shlex.join(["lore", "restore", name, *project_option(project)])


def project_option(project: Project) -> list[str]:
    """Return the arguments that a command needs to reach this project from the working folder."""
    return [] if _is_current_project(project) else ["--project", project.layout.top]


def is_copy(path: Path) -> bool:
    """Return whether an argument is meant as the path of a copy, and not as a memory's name."""
    return path.is_absolute() or dirs.is_inside(
        os.path.realpath(path), os.path.realpath(_copies_root())
    )


def copy_folders(project: Project) -> list[Path]:
    """Return the project's folders of copies, one for each change that saved any."""
    owners = [project.id]
    for checkout in project.checkouts:
        if not os.path.exists(checkout) or project.owns(checkout):
            owners.append(_format_1_name(checkout))
    return [folder for owner in owners for folder in dirs.subfolders(_copies_root() / owner)]


def read_copy(path: Path) -> SavedCopy:
    folder, file_name = _split_copy_path(path)
    index = files.read_if_present(folder / INDEX_FILE) or b""
    return SavedCopy(file_name, files.read(path), _mode(path), Document.from_bytes(index).lines)


def project_of_copy(path: Path) -> str:
    """Return a folder of the project that a copy is from, or raise if it cannot be found."""
    folder, _ = _split_copy_path(path)
    owner = folder.parent.name
    here = open_project()
    if here.id == owner:
        return here.layout.top
    for checkout in here.checkouts:
        if _format_1_name(checkout) == owner and here.owns(checkout):
            return here.layout.top
    for known in projects.known_projects():
        is_named = owner in (known.id, _format_1_name(known.root))
        if is_named and os.path.isdir(known.root) and open_project(known.root).id == known.id:
            return known.root
    raise LoreError(
        f"nothing was changed: {path} is from another project, {owner}. "
        "Run this there, or say where it goes with --project."
    )


def create_draft(project: Project, memory_id: str, data: bytes, base: bytes) -> Path:
    """Write a new draft and return its path. `base` is the memory's file as it is now."""
    folder = _drafts_folder(project, memory_id)
    files.make_folder(dirs.state(), 0o700)
    files.make_folder(folder, 0o700)
    title = re.sub(r"[^A-Za-z0-9]+", "-", memory_id.partition(":")[2])[-60:].strip("-")
    path = folder / f"{title or 'note'}-{os.urandom(3).hex()}{_draft_suffix(base)}"
    files.replace(path, data, 0o600)
    return path


def is_based_on(draft: Path, base: bytes) -> bool:
    """Return whether the draft was made when the memory's file held `base`."""
    return draft.name.endswith(_draft_suffix(base))


def list_drafts(project: Project, memory_id: str) -> list[Path]:
    return sorted(_drafts_folder(project, memory_id).glob("*.md"))


def erase_drafts(project: Project, memory_id: str) -> None:
    """Erase a memory's drafts, with any swap files and backups that an editor left."""
    folder = _drafts_folder(project, memory_id)
    if folder.exists():
        shutil.rmtree(folder)


def _is_current_project(project: Project) -> bool:
    try:
        return find_layout(os.getcwd()).root == project.layout.root
    except OSError:
        return False


def _copies_root() -> Path:
    return dirs.state() / "saved"


def _new_copies_folder(project: Project, store: Store) -> Path:
    """Return a new folder for the copies of one change, with the index as it is now."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()) + "-" + os.urandom(3).hex()
    folder = _copies_root() / project.id / moment
    files.make_folder(folder, 0o700)
    files.replace(folder / INDEX_FILE, files.read_if_present(store.folder / INDEX_FILE) or b"")
    return folder


def _save_copy(folder: Path, original: Path, file_name: str, data: bytes) -> Path:
    """Save a copy, with the original's mode, and return its path."""
    files.replace(folder / file_name, data, _mode(original) if original.exists() else 0o600)
    return folder / file_name


def _split_copy_path(path: Path) -> tuple[Path, str]:
    """Return the folder of copies that holds this one, and the memory's path in its store."""
    path = path.resolve()
    saved = _copies_root().resolve()
    parts: tuple[str, ...] = ()
    if path.is_relative_to(saved):
        parts = path.relative_to(saved).parts
    if len(parts) < 3 or path.suffix.lower() != ".md" or parts[2] == INDEX_FILE:
        raise LoreError(f"{path} is not one of the memories that lore keeps under {saved}")
    return saved.joinpath(*parts[:2]), "/".join(parts[2:])


def _format_1_name(root: str) -> str:
    return f"{os.path.basename(root)[:40]}-{text.digest(root)[:8]}"


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _drafts_folder(project: Project, memory_id: str) -> Path:
    return dirs.state() / "drafts" / project.id / text.digest(memory_id)


def _draft_suffix(base: bytes) -> str:
    return f"-{text.digest(base)[:8]}.md"
