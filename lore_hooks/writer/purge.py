"""Erase a note, and all that lore keeps of it."""

import os
from collections.abc import Collection
from pathlib import Path

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.history import database, location, lookup, versions
from lore_hooks.history.versions import DELETED, Version
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.state import cues, last_sync, reminder_log, reviews
from lore_hooks.util import files, text
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import changes, copies, deleting, drafts, old_pointers, paths


def to_purge(project: Project, name: str) -> Memory:
    """The note that `purge` would erase, or the error that it would raise."""
    live = recall.memories(project, bodies=False)
    known = _known(project, live)
    note = known[lookup.id_among(list(known.values()), name)]
    if note in live and not pointers.is_index(note.key):
        deleting.find(project, [note.id])
    return note


def is_known(project: Project, memory_id: str) -> bool:
    return memory_id in _known(project, recall.memories(project, bodies=False))


def _known(project: Project, live: list[Memory]) -> dict[str, Memory]:
    kept = map(lookup.as_memory, _kept(project))
    return {one.id: one for one in [*_copied(project), *kept, *live]}


def purge(project: Project, name: str) -> str:
    """Returns what was erased."""
    live = recall.memories(project, bodies=False)
    known = _known(project, live)
    note = known[lookup.id_among(list(known.values()), name)]
    for path in location.set_aside(project):
        project.warn(f"{path} is a damaged history, which may still hold the note. Delete it.")
    if last_sync.read(project.id):
        project.warn("the repository that you sync with, and lore's copy of it, keep old versions")
    if pointers.is_index(note.key):
        _erase_old_indexes(project, note.id)
        return f"the old versions of {note.id}"
    if note in live:
        deleting.delete_one(project, note.id, by_user=True)
    try:
        for memory_id in [note.id, *_earlier_names(project, note.id)]:
            _erase(project, known[memory_id], known.keys())
    except (OSError, LoreError) as error:
        problem = f"{note.id} is deleted, but not yet erased: {explain(error)}"
        raise LoreError(f"{problem}. Run this again once that is mended.") from None
    for other in recall.memories(project, bodies=False):
        if other.linked_from and other.stem == note.stem:
            project.warn(f"{other.file_path} may be a shared copy of it, and stays")
    return f"{note.id}, with its versions, copies and cues"


def _erase(project: Project, note: Memory, known_ids: Collection[str]) -> None:
    prefix = note.id.removesuffix(note.key)
    names = {note.key}
    if prefix + note.name not in known_ids:
        names.add(note.name)
    if prefix == shared.PREFIX:
        _drop_pointer(project, names)
        _erase_copies(project, note.key, names)
    recall.drop_combined_mirror()
    # This records the index without the pointer, and takes the note out of the mirror.
    recall.refresh(project)
    if location.exists(project):
        _erase_versions(project, note.id, names)
    cues.erase(project.id, note.id)
    reminder_log.erase(project.id, note.id)
    reviews.erase(project.id, note.id)
    drafts.erase(project, note.id)


def _earlier_names(project: Project, memory_id: str) -> list[str]:
    """The notes that had the same text, and were renamed or forgotten. Others get a warning."""
    if not location.exists(project):
        return []
    with database.opened(project) as db:
        rows = versions.every(db)
    digests = {one.digest for one in rows if one.id == memory_id} - {text.digest(b"")}
    alike = {one.id for one in rows if one.digest in digests and not one.is_index} - {memory_id}
    latest = {one.id: one for one in rows}
    found = []
    for other in sorted(alike):
        if latest[other].change == DELETED and latest[other].is_forgotten:
            found.append(other)
        else:
            project.warn(f"{other} has or had the same text, and stays unless you purge it too")
    return found


def _erase_old_indexes(project: Project, memory_id: str) -> None:
    if location.exists(project):
        with database.opened(project) as db:
            versions.erase_old(db, memory_id)
            database.compact(db)
    if memory_id.startswith(shared.PREFIX):
        for folder in copies.folders(project):
            (folder / pointers.INDEX_FILE).unlink(missing_ok=True)


def _kept(project: Project) -> list[Version]:
    if not location.exists(project):
        return []
    with database.opened(project) as db:
        return versions.latest_of_each(db)


def _copied(project: Project) -> list[Memory]:
    """The notes that have saved copies, by file name alone."""
    found = []
    for folder in copies.folders(project):
        for path in folder.rglob("*.[mM][dD]"):
            key = path.relative_to(folder).as_posix()[:-3]
            fields = dict.fromkeys(Memory._fields, "") | {"id": shared.PREFIX + key, "name": key}
            found.append(Memory._make(fields.values()))
    return found


def _drop_pointer(project: Project, names: set[str]) -> None:
    """An agent that deletes a note may leave its line in the index."""
    store = shared.store(project)
    if paths.index_that_lists(store, pointers.index_files(store), names):
        with changes.writing(project, shared.writable_store(project)) as writer:
            writer.apply([], lambda indexes, _: deleting.without_pointers(store, indexes, names))


def _erase_versions(project: Project, memory_id: str, names: set[str]) -> None:
    """Its pointer quotes it, so that goes from every kept index."""
    index_id = f"{memory_id.partition(':')[0]}:{pointers.INDEX_FILE[:-3]}"
    with database.opened(project) as db:
        path = versions.last_path(db, memory_id)
        if path and os.path.lexists(path):
            project.warn(f"{os.fsdecode(path)} is still there, in a store that lore did not change")
        versions.erase(db, memory_id)
        texts = [one for one in versions.of(db, index_id) if one.change != DELETED]
        for version in {one.digest: one for one in texts}.values():
            data = versions.data(db, version)
            rest = old_pointers.without(data, names)
            if rest != data:
                versions.rewrite(db, version, rest)
        database.compact(db)


def _erase_copies(project: Project, key: str, names: set[str]) -> None:
    for folder in copies.folders(project):
        for path in list(folder.rglob("*.[mM][dD]")):
            if path.relative_to(folder).as_posix()[:-3] == key:
                files.delete(path)
        _drop_from_copied_index(folder / pointers.INDEX_FILE, names)


def _drop_from_copied_index(path: Path, names: set[str]) -> None:
    if os.path.exists(path):
        data = files.read(path, files.ANY_SIZE)
        rest = old_pointers.without(data, names)
        if rest != data:
            files.replace(path, rest)
