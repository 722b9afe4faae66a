"""Restore versions from the history into the shared store, byte for byte.

A restored memory's pointer goes back into the index as an earlier version of that index had it.
"""

import math
import os
import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.history import lookup, losses, versions
from lore_hooks.history.database import History
from lore_hooks.history.versions import DELETED, POINTERS, Version
from lore_hooks.memories import index_edits, pointers
from lore_hooks.memories.memory import HISTORY
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import diffs, encoding, files, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import changes, targets, undo
from lore_hooks.writer.changes import FileChange, Indexes, Outcome
from lore_hooks.writer.saving import Result


class _OldIndex:
    """One kept version of an index file."""

    def __init__(self, seen: float, lines: list[str], folder: str) -> None:
        self.seen = seen
        self._folder = folder
        self.lines = lines

    @cached_property
    def listed(self) -> set[str]:
        return pointers.listed_keys(self.lines, self._folder)


class _IndexHistory:
    """The kept versions of one index file."""

    def __init__(self, db: History, store: Store, file_name: str) -> None:
        self._store = store
        self._file_name = file_name
        self._folder = pointers.folder_of(file_name)
        self._newest_first = []
        index_id = store.prefix + text.from_file_name(file_name[:-3])
        for version in reversed(versions.for_memory(db, index_id)):
            with suppress(ValueError, LoreError):
                if version.change != DELETED:
                    lines = Document.from_bytes(versions.read_data(db, version)).lines
                    self._newest_first.append(_OldIndex(version.seen, lines, self._folder))

    def with_pointers(self, lines: list[str], memories: Sequence[Version]) -> list[str]:
        """Return the lines with each memory's pointer in its old wording, if it ever had one."""
        by_index: dict[_OldIndex, list[Collection[str]]] = {}
        lost = []
        for memory in memories:
            pointer_names = targets.pointer_names(self._store, memory.key, memory.name)
            names = targets.keys_in_index(self._store, self._file_name, pointer_names)
            if old := self._listing(memory, names):
                by_index.setdefault(old, []).append(names)
                target = posixpath.relpath(f"/{memory.key}.md", f"/{self._folder}")
                lost.append(index_edits.Entry(target, names, memory.name, memory.description))
        for old, own in by_index.items():
            lines = index_edits.with_pointers_from(old.lines, lines, own, self._folder)
        # A pointer that shared its line with others gets a line of its own.
        return index_edits.with_missing_pointers(lines, lost, self._folder)

    def _listing(self, memory: Version, names: Collection[str]) -> _OldIndex | None:
        """Return the last index that listed the memory while it had this text, or else the next."""
        listing = [one for one in self._newest_first if not one.listed.isdisjoint(names)]
        for one in listing:
            if one.seen < (memory.replaced or math.inf):
                return one
        return next(reversed(listing), None)


class _Restoration(NamedTuple):
    """A version, and the file in the shared store that it becomes."""

    version: Version
    data: bytes
    file_name: str

    @property
    def key(self) -> str:
        return self.file_name[:-3]

    def names(self, store: Store) -> tuple[str, ...]:
        """Return what an index may call it. A copy under a new name goes by that name alone."""
        if self.key != self.version.key:
            return (self.key,)
        return targets.pointer_names(store, self.key, self.version.name)

    def change_from(self, old: bytes | None) -> FileChange:
        # A deleted memory gets its old modification time back.
        modified = self.version.modified if old is None else None
        return FileChange(self.file_name, old, self.data, self.version.mode, modified)


def restore_version(project: Project, name: str, at: str | None) -> Result:
    """Restore the version of a memory that `at` names, or else the one before its last change."""
    store = shared.writable_store(project)
    with recall.history(project) as db:
        rows = lookup.find_versions(db, name)
        version = _previous_version(store, rows) if at is None else lookup.version_at(rows, at)
        restoration = _plan_restoration(db, store, version, set())
        old_indexes = _index_histories(db, store)
    path = store.folder / restoration.file_name
    with changes.writing(project, store) as writer:
        targets.check_contained(store, path)
        old = files.read_if_present(path, files.ANY_SIZE)
        edit = partial(_with_pointers, store, old_indexes, [restoration], is_by_name=True)
        outcome = writer.apply([restoration.change_from(old)], edit)
        outcome.check()
        _mark_copied(project, store, [restoration])
    if old is None:
        return _created(store, restoration)
    if old == restoration.data:
        return Result("unchanged", store.prefix + restoration.key, path)
    command = outcome.undo_command(restoration.file_name)
    return Result(
        "restored", store.prefix + restoration.key, path, _diff(old, restoration), command
    )


def restore_deleted(
    project: Project, since: float, *, dry_run: bool
) -> tuple[list[Result], Outcome]:
    """Restore the memories that vanished since a time.

    Return those that were restored, and an outcome that names the failures.
    """
    store = shared.writable_store(project)
    outcome = Outcome()
    with recall.history(project) as db:
        latest = versions.latest_of_each(db)
        gone = [one for one in losses.vanished(latest) if one.seen >= since]
        restorations = _plan_restorations(project, db, store, gone)
        old_indexes = _index_histories(db, store)
        for one in losses.overwritten(versions.all_versions(db), since):
            command = undo.restore_command(project, one.id)
            project.warn(
                f"{one.id} was deleted and then written anew, and is left as it is. "
                f"To get the old text back: {command} --at {one.short}"
            )
    restorations = _without_forgotten_pointers(store, restorations, latest)
    if restorations and not dry_run:
        with changes.writing(project, store) as writer:
            edit = partial(_with_pointers, store, old_indexes, restorations, is_by_name=False)
            outcome = writer.apply(
                [restoration.change_from(None) for restoration in restorations], edit
            )
            restorations = [
                restoration
                for restoration in restorations
                if restoration.file_name not in outcome.failures
            ]
            _mark_copied(project, store, restorations)
    return [_created(store, restoration) for restoration in restorations], outcome


def strip_pointers(index: bytes, names: Collection[str], folder: str = "") -> bytes:
    """Return the index without these memories' pointers, and otherwise unchanged."""
    try:
        document = Document.from_bytes(index)
    except ValueError:
        return index
    lines = index_edits.without_pointer(document.lines, names, folder)
    if lines == document.lines:
        return index
    return document.with_text("".join(line + "\n" for line in lines))


def _index_histories(db: History, store: Store) -> dict[str, _IndexHistory]:
    return {name: _IndexHistory(db, store, name) for name in pointers.index_files(store)}


def _previous_version(store: Store, rows: Sequence[Version]) -> Version:
    """Return the version from before the latest change or deletion."""
    last = rows[-1]
    if last.change == DELETED:
        return last
    if last.prefix == store.prefix:
        # The file differs if the repository has moved, or the history could not be written.
        now = files.read_if_present(store.folder / os.fsdecode(last.file_name), files.ANY_SIZE)
        if now is None or text.digest(now) != last.digest:
            return last
    for version in reversed(rows):
        if version.digest != last.digest:
            return version
    raise LoreError(f"no earlier text of {last.id} is kept. `lore forget` deletes a memory.")


def _plan_restorations(
    project: Project, db: History, store: Store, gone: Sequence[Version]
) -> list[_Restoration]:
    """Return what to restore. The shared store's own memories go first, to keep their names."""
    found = []
    taken: set[str] = set()
    for version in sorted(gone, key=lambda one: (one.prefix != store.prefix, one.id)):
        if version.prefix != store.prefix and version.kind == POINTERS:
            continue
        if version.prefix != store.prefix and version.kind == HISTORY:
            project.warn(f"{version.prefix[:-1]}'s summaries of sessions come back only by name")
            continue
        try:
            restoration = _plan_restoration(db, store, version, taken)
        except LoreError as error:
            project.warn(str(error))
            continue
        if not os.path.lexists(store.folder / restoration.file_name):
            taken.add(restoration.file_name)
            found.append(restoration)
    return found


def _plan_restoration(db: History, store: Store, version: Version, taken: set[str]) -> _Restoration:
    data = versions.read_data(db, version)
    file_name = os.fsdecode(version.file_name)
    if os.path.isabs(file_name) or ".." in Path(file_name).parts:
        raise LoreError(f"the history gives {version.id} a file outside the store")
    if version.prefix == store.prefix:
        return _Restoration(version, data, file_name)
    # Another agent's memory gets a name that says so, and that no other memory has.
    source = lookup.as_memory(version).source_tool
    stem = f"{source}-{Path(file_name).stem}"
    file_name = f"{stem}.md"
    number = 1
    while file_name in taken or _holds_another(store.folder / file_name, data):
        number += 1
        file_name = f"{stem}-{number}.md"
    return _Restoration(version, data, file_name)


def _holds_another(path: Path, data: bytes) -> bool:
    return os.path.lexists(path) and files.read_if_present(path, files.ANY_SIZE) != data


def _without_forgotten_pointers(
    store: Store, restorations: Sequence[_Restoration], latest: Sequence[Version]
) -> list[_Restoration]:
    """Return the restorations, with no pointer to a forgotten memory in a restored index."""
    own = [one for one in latest if one.prefix == store.prefix]
    forgotten = [one.key for one in own if one.change == DELETED and one.is_forgotten]
    found = []
    for restoration in restorations:
        if not _is_own_index(store, restoration):
            found.append(restoration)
            continue
        data = strip_pointers(restoration.data, forgotten)
        if data:
            found.append(restoration._replace(data=data))
    return found


def _is_own_index(store: Store, restoration: _Restoration) -> bool:
    return restoration.version.is_index and restoration.version.prefix == store.prefix


def _created(store: Store, restoration: _Restoration) -> Result:
    memory_id = text.from_file_name(store.prefix + restoration.key)
    result = Result("restored", memory_id, store.folder / restoration.file_name)
    if restoration.version.prefix == store.prefix:
        return result
    return Result(f"copied {restoration.version.id} to", memory_id, result.path)


def _diff(old: bytes, restoration: _Restoration) -> str:
    sides = [encoding.decode_lossy(data) for data in (old, restoration.data)]
    return "\n".join(diffs.unified(sides[0], sides[1], restoration.file_name))


def _with_pointers(
    store: Store,
    old_indexes: dict[str, _IndexHistory],
    restorations: Sequence[_Restoration],
    indexes: Indexes,
    changed: Collection[str],
    *,
    is_by_name: bool,
) -> Indexes:
    """Return the indexes with the pointers that these memories had.

    A memory that is restored by name also gets its old wording back, and a pointer even if it had
    none. So does the copy of another agent's memory.
    """
    restorations = [restoration for restoration in restorations if restoration.file_name in changed]
    if is_by_name and restorations:
        holder = targets.index_that_lists(store, indexes, restorations[0].names(store))
        if holder in old_indexes and restorations[0].version.prefix == store.prefix:
            return {
                holder: old_indexes[holder].with_pointers(
                    indexes[holder], [restorations[0].version]
                )
            }
    for name in [name for name in reversed(indexes) if name in old_indexes]:
        restorations = _unlisted(store, indexes, restorations)
        own = [
            restoration.version
            for restoration in restorations
            if restoration.version.prefix == store.prefix
        ]
        indexes[name] = old_indexes[name].with_pointers(indexes[name], own)
    indexes[pointers.INDEX_FILE] += [
        index_edits.pointer_line(
            restoration.version.name, restoration.file_name, restoration.version.description
        )
        for restoration in _unlisted(store, indexes, restorations)
        if is_by_name or restoration.version.prefix != store.prefix
    ]
    return indexes


def _unlisted(
    store: Store, indexes: Indexes, restorations: Sequence[_Restoration]
) -> list[_Restoration]:
    """Return the restorations that no index points to."""
    listed = {
        name: pointers.listed_keys(indexes[name], pointers.folder_of(name)) for name in indexes
    }
    return [
        restoration
        for restoration in restorations
        if not any(
            listed[name] & targets.keys_in_index(store, name, restoration.names(store))
            for name in listed
        )
    ]


def _mark_copied(project: Project, store: Store, restorations: Sequence[_Restoration]) -> None:
    """Record that another agent's deleted memory is no loss, now that it has been copied."""
    copied = [
        restoration.version
        for restoration in restorations
        if restoration.version.prefix != store.prefix
    ]
    undo.mark_forgotten(project, [version.id for version in copied if version.change == DELETED])
