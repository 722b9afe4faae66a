"""Delete memories from Claude Code's store, with their pointers."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.history import database, lookup, versions
from lore_hooks.history.versions import DELETED
from lore_hooks.memories import index_edits, memory, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import changes, targets, undo
from lore_hooks.writer.changes import FileChange, Indexes, Outcome
from lore_hooks.writer.saving import Result


def find_deletable(
    project: Project, names: Sequence[str], *, include_deleted: bool = False
) -> list[Memory]:
    """Return the memories of these names, or raise if one cannot be deleted.

    `include_deleted` also accepts one that is gone already, so that a killed run can be repeated.
    """
    store = shared.writable_store(project)
    live = recall.memories(project, bodies=False)
    deleted = _deleted_memories(project, store) if include_deleted else []
    found = {}
    for name in names:
        if not memory.matching(live, name) and memory.matching(deleted, name):
            one = memory.named(deleted, name)
        else:
            existing = targets.find_target_among(live, store, name, must_exist=True).existing
            assert existing
            one = existing
        found[one.id] = one
    return list(found.values())


def delete(
    project: Project, memories: Sequence[Memory], *, by_user: bool
) -> tuple[list[Result], Outcome]:
    """Delete memories. Return the deletions made, and an outcome that names the failures.

    With `by_user`, `lore restore --deleted` will skip these memories.
    """
    store = shared.writable_store(project)
    by_file = {Path(one.file_path).relative_to(store.folder).as_posix(): one for one in memories}
    with changes.writing(project, store) as writer:
        changes.check_index(store)
        old = {name: files.read_if_present(store.folder / name) for name in by_file}
        planned = [FileChange(name, data, None) for name, data in old.items()]
        outcome = writer.apply(planned, partial(_without_deleted_pointers, store, by_file))
        deleted = {name: one for name, one in by_file.items() if name not in outcome.failures}
        if by_user:
            undo.mark_forgotten(project, [one.id for one in deleted.values()])
    results = []
    for name, one in deleted.items():
        action = "already deleted" if old[name] is None else "deleted"
        results.append(Result(action, one.id, store.folder / name, undo=outcome.undo_command(name)))
    return results, outcome


def delete_one(project: Project, name: str, *, by_user: bool) -> Result:
    """Delete the memory of this name, or raise an error that says why it cannot be."""
    results, outcome = delete(project, find_deletable(project, [name]), by_user=by_user)
    outcome.check()
    return results[0]


def without_pointers(store: Store, indexes: Indexes, names: Collection[str]) -> Indexes:
    """Return the indexes without their pointers to any of these names."""
    return {
        file_name: index_edits.without_pointer(
            lines, targets.keys_in_index(store, file_name, names), pointers.folder_of(file_name)
        )
        for file_name, lines in indexes.items()
    }


def _deleted_memories(project: Project, store: Store) -> list[Memory]:
    """Return the store's memories that the history records as deleted."""
    latest = []
    if database.exists(project):
        with suppress(OSError, LoreError), database.opened(project) as db:
            latest = versions.latest_of_each(db)
    gone = [one for one in latest if one.change == DELETED and one.prefix == store.prefix]
    memories = [lookup.as_memory(one) for one in gone if not one.is_index]
    return [one._replace(file_path=str(store.folder / one.file_path)) for one in memories]


def _without_deleted_pointers(
    store: Store, by_file: dict[str, Memory], indexes: Indexes, deleted: Collection[str]
) -> Indexes:
    names = {
        name
        for file_name in deleted
        for name in targets.pointer_names(store, file_name[:-3], by_file[file_name].name)
    }
    return without_pointers(store, indexes, names)
