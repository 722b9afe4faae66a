"""Erase a note, and all that lore keeps of it."""

import os
from pathlib import Path

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.history import database, location, lookup, versions
from lore_hooks.history.versions import DELETED, Version
from lore_hooks.memories import index_edits, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.state import cues, reminder_log
from lore_hooks.util import files, locking
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import copies, index, old_pointers, write


def purge(project: Project, name: str) -> str:
    """Returns the note's id."""
    live = recall.memories(project, bodies=False)
    kept = _kept(project)
    known = {one.id: one for one in [*_copied(project), *map(lookup.as_memory, kept), *live]}
    memory_id = lookup.id_among(list(known.values()), name)
    note = known[memory_id]
    is_shared = memory_id.startswith(shared.PREFIX)
    if is_shared and pointers.is_index(note.key):
        raise LoreError("MEMORY is the store's index, not a memory")
    names = {note.key, note.name}
    if note in live:
        write.forget(project, memory_id)
    elif is_shared:
        _drop_pointer(project, names)
    # This records the index without the pointer, and takes the note out of the mirror.
    recall.refresh(project)
    if location.exists(project):
        _erase_versions(project, memory_id, names)
    if is_shared:
        _erase_copies(project, note.key, names)
    cues.erase(project.id, memory_id)
    reminder_log.erase(project.id, memory_id)
    for path in location.set_aside(project):
        project.warn(f"{path} is a damaged history, which may still hold the note. Delete it.")
    return memory_id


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
    if pointers.listed(pointers.read_lines(pointers.index_path(store))).isdisjoint(names):
        return
    store = shared.writable_store(project)
    with locking.locked(store.folder):
        index.check(store)
        index.edit(store, lambda lines: index_edits.without_pointer(lines, names))


def _erase_versions(project: Project, memory_id: str, names: set[str]) -> None:
    """Its pointer quotes it, so that goes from every kept index."""
    index_id = f"{memory_id.partition(':')[0]}:{pointers.INDEX_FILE[:-3]}"
    with database.opened(project) as db:
        versions.erase(db, memory_id)
        texts = [one for one in versions.of(db, index_id) if one.change != DELETED]
        for version in {one.digest: one for one in texts}.values():
            data = versions.data(db, version)
            rest = old_pointers.without(data, names)
            if rest != data:
                versions.rewrite(db, version, rest)
        # Rows that SQLite has moved may have left bytes in the gaps of its pages.
        db.execute("COMMIT")
        db.execute("VACUUM")
        db.execute("BEGIN")


def _erase_copies(project: Project, key: str, names: set[str]) -> None:
    for folder in copies.folders(project):
        for path in list(folder.rglob("*.[mM][dD]")):
            if path.relative_to(folder).as_posix()[:-3] == key:
                path.unlink()
        _drop_from_copied_index(folder / pointers.INDEX_FILE, names)


def _drop_from_copied_index(path: Path, names: set[str]) -> None:
    if os.path.exists(path):
        data = files.read(path, files.ANY_SIZE)
        rest = old_pointers.without(data, names)
        if rest != data:
            files.replace(path, rest)
