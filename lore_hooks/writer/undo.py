"""Keep a file's old text before lore replaces it, and say how to get it back."""

import os
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.git.layout import find_layout
from lore_hooks.history import database, location, versions
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, files, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import copies, drafts


class OldText(NamedTuple):
    # What brings it back.
    command: str
    # It is either a version in the history, or a copy.
    version: str | None = None
    copy: Path | None = None


class Keeper:
    """Keeps the old texts of one change to a store: in the history, or else as copies."""

    def __init__(self, project: Project, store: Store) -> None:
        self._project = project
        self._store = store

    def keep(self, texts: Mapping[str, bytes]) -> tuple[dict[str, OldText], dict[str, Exception]]:
        """Return where each file's text is kept, and why for those where it could not be."""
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
        if not project.settings["history.days"] or prefix != shared.PREFIX:
            return {}
        # This also records the index as it is, whether or not it is among the texts.
        recall.refresh(project)
        found = {}
        if texts and location.exists(project):
            with suppress(OSError, LoreError), database.opened(project) as db:
                for name, data in texts.items():
                    key = text.from_file_name(name[:-3])
                    last = versions.latest(db, prefix + key)
                    if last and last.replaced is None and versions.data(db, last) == data:
                        found[name] = OldText(command(project, key, prefix), last.short)
        return found

    def _copy(self, name: str, data: bytes) -> OldText:
        path = self._store.folder / name
        if self._store.prefix != shared.PREFIX:
            # A linked folder has no history, and `lore restore` does not write to it.
            copy = drafts.create(self._project, self._store.prefix + name[:-3], data, data)
        else:
            copy = copies.add(self._copies_folder, path, name, data)
            if name != INDEX_FILE:
                return OldText(shlex.join(["lore", "restore", str(copy)]), copy=copy)
        return OldText(shlex.join(["cp", str(copy), str(path)]), copy=copy)

    @cached_property
    def _copies_folder(self) -> Path:
        return copies.new_folder(self._project, self._store)


def mark_forgotten(project: Project, memory_ids: Iterable[str]) -> None:
    """Record that these deletions were meant, so that `lore restore --deleted` leaves them out."""
    if not location.exists(project):
        return
    with suppress(OSError, LoreError), database.opened(project) as db:
        for memory_id in memory_ids:
            if last := versions.latest(db, memory_id):
                versions.mark_forgotten(db, last)


def command(project: Project, key: str, prefix: str = "") -> str:
    name = key
    # Otherwise it would be taken for an option, or for a copy.
    if key.startswith("-") or key.lower().endswith(".md"):
        name = prefix + key
    return shlex.join(["lore", "restore", name, *project_option(project)])


def project_option(project: Project) -> list[str]:
    """What a command needs to reach this project from the working folder."""
    if _is_here(project):
        return []
    return ["--project", project.layout.top]


def _is_here(project: Project) -> bool:
    try:
        return find_layout(os.getcwd()).root == project.layout.root
    except OSError:
        return False
