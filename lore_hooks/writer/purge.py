"""Erase a memory, and all that lore keeps of it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lore_hooks import agents, recall
from lore_hooks.agents import linked, shared
from lore_hooks.history import database, lookup, renames, versions
from lore_hooks.history.versions import DELETED, Version
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.store import Store
from lore_hooks.mirror import erasing
from lore_hooks.project import Project, open_project
from lore_hooks.semantic import vectors
from lore_hooks.state import cues, enforced, last_sync, marks, projects, reminder_log
from lore_hooks.util import dirs, files, text
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import changes, deleting, restoring, targets, undo


class _Name(NamedTuple):
    """One of the names that a memory has had."""

    memory: Memory
    # What a pointer in the index may call it.
    pointer_names: set[str]
    rows: list[Version]
    # The rows of another memory, which had this name before or has it now.
    others: list[Version]

    @property
    def is_taken(self) -> bool:
        """Return whether the name, with its pointer and records, now belongs to another memory."""
        return bool(self.others) and self.others[-1].number > self.rows[-1].number


def purge(project: Project, name: str) -> str:
    """Erase a memory and return what was erased, or raise an error that names what is left."""
    live = recall.memories(project, bodies=False)
    known = _known_memories(project, live)
    memory = known[lookup.resolve_id(list(known.values()), name)]
    damaged = [*cues.damaged_files(project.id), *enforced.damaged_files(project.id)]
    for path in [*database.damaged_copies(project), *damaged]:
        project.warn(f"{path} is a damaged file, which may still hold the memory. Delete it.")
    if last_sync.read(project.id):
        project.warn("the repository that you sync with, and lore's copy of it, keep old versions")
    if pointers.is_index(memory.key):
        _erase_old_indexes(project, memory.id)
        _raise_if_any(memory.id, _erase_caches(project, [_Name(memory, set(), [], [])], []))
        return f"the old versions of {memory.id}"
    # Before the deletion, after which a linked index may no longer look like one.
    indexes = list(pointers.index_files(shared.store(project)))
    if memory in live:
        deleting.delete_one(project, memory.id, by_user=True)
    names = _names(project, memory, known)
    problems: list[str] = []
    for one in names:
        _erase_records(project, one, indexes, problems)
    # This records the index without the pointer, and takes the memory out of the mirror.
    recall.refresh(project)
    if problems and database.exists(project):
        problems.append(f"{database.path_for(project)}: kept, so that you can run this again")
    elif database.exists(project):
        with _collect_errors(problems):
            _erase_versions(project, names, indexes)
    _raise_if_any(memory.id, problems + _erase_caches(project, names, indexes))
    for other in recall.memories(project, bodies=False):
        if other.linked_from and other.stem in {one.memory.stem for one in names}:
            project.warn(f"{other.file_path} may be a shared copy of it, and stays")
    return f"{memory.id}, with its versions, copies and cues"


def find_purgeable(project: Project, name: str) -> Memory:
    """Return the memory that `purge` would erase, or raise the error that it would raise."""
    live = recall.memories(project, bodies=False)
    known = _known_memories(project, live)
    memory = known[lookup.resolve_id(list(known.values()), name)]
    if memory in live and not pointers.is_index(memory.key):
        deleting.find_deletable(project, [memory.id])
    return memory


def is_known(project: Project, memory_id: str) -> bool:
    """Return whether the memory exists, or lore keeps a version or a copy of it."""
    return memory_id in _known_memories(project, recall.memories(project, bodies=False))


def _known_memories(project: Project, live: list[Memory]) -> dict[str, Memory]:
    kept = map(lookup.as_memory, _latest_versions(project))
    approved = map(_named_only, enforced.read(project.id))
    return {one.id: one for one in [*approved, *_memories_with_copies(project), *kept, *live]}


@contextmanager
def _collect_errors(problems: list[str]) -> Iterator[None]:
    """Add a failure to `problems` and go on, so that the other places are still cleaned."""
    try:
        yield
    except (OSError, LoreError) as error:
        problems.append(explain(error))


def _raise_if_any(memory_id: str, problems: Sequence[str]) -> None:
    if problems:
        places = "; ".join(dict.fromkeys(problems))
        raise LoreError(
            f"{memory_id} is not yet erased from these places: {places}. "
            f"Files in {dirs.cache()} can simply be deleted. For the others, mend the cause and "
            "run this again."
        )


def _names(project: Project, memory: Memory, known: Mapping[str, Memory]) -> list[_Name]:
    """Return the memory's present name and its earlier ones. Warn of memories that resemble it."""
    found = []
    with database.opened(project) if database.exists(project) else database.empty() as db:
        lineage = renames.lineage(db, memory.id)
        for memory_id in dict.fromkeys([memory.id, *(one.id for one in lineage.rows)]):
            rows = [one for one in lineage.rows if one.id == memory_id]
            others = [one for one in versions.for_memory(db, memory_id) if one not in rows]
            named = lookup.as_memory(rows[-1]) if rows else memory
            prefix = memory_id.removesuffix(named.key)
            titles = {named.name, *(one.name for one in rows)}
            pointer_names = {named.key, *(one for one in titles if prefix + one not in known)}
            found.append(_Name(named, pointer_names, rows, others))
    for other in lineage.alike:
        project.warn(f"{other} has or had the same text, and stays unless you purge it too")
    return found


def _erase_records(
    project: Project, name: _Name, indexes: Sequence[str], problems: list[str]
) -> None:
    """Erase what is kept under one name, outside the history and the caches."""
    memory = name.memory
    if memory.id.startswith(shared.PREFIX):
        # This goes first, because it may save a copy of the index that it edits.
        if not name.is_taken:
            with _collect_errors(problems):
                _drop_pointer(project, name.pointer_names)
        for folder in undo.copy_folders(project):
            with _collect_errors(problems):
                _erase_copy(folder, name, indexes)
    if name.is_taken:
        written = cues.read(project.id).get(memory.id)
        if written and written.digest in {one.digest for one in name.rows}:
            with _collect_errors(problems):
                cues.remove(project.id, memory.id)
        approval = enforced.read(project.id).get(memory.id)
        own = {one.description for one in name.rows} - {one.description for one in name.others}
        if approval and (approval.description or None) in own:
            with _collect_errors(problems):
                enforced.remove(project.id, memory.id)
        return
    with _collect_errors(problems):
        undo.erase_drafts(project, memory.id)
    for project_id, memory_id in [(project.id, memory.id), *_linked_as(project, memory)]:
        for erase in (cues.erase, enforced.remove, reminder_log.erase, marks.erase_review):
            with _collect_errors(problems):
                erase(project_id, memory_id)


def _linked_as(project: Project, memory: Memory) -> list[tuple[str, str]]:
    """Return each project that links to the memory's store, with the id that it has there."""
    prefix = memory.id.removesuffix(memory.key)
    folders = [store.folder for store in agents.find_stores(project) if store.prefix == prefix]
    found = []
    for known in projects.known_projects():
        with suppress(OSError, LoreError):
            for store in linked.stores(open_project(known.root, read_only=True)):
                if store.folder in folders:
                    found.append((known.id, store.prefix + memory.key))
    return found


def _erase_caches(project: Project, names: Sequence[_Name], indexes: Sequence[str]) -> list[str]:
    """Erase the memory from the mirrors and the vectors, and return any problems."""
    file_names = {os.path.basename(one.memory.file_path) for one in names}
    digests = {one.digest for name in names for one in name.rows}
    digests.update(one.memory.digest for one in names if one.memory.digest)
    folder = shared.store(project).folder
    index_paths = [str(folder / one) for one in indexes]
    unwanted, problems = erasing.delete_mirrors_holding(project, file_names, digests, index_paths)
    for path in vectors.all_vector_files():
        with _collect_errors(problems):
            vectors.erase(path, unwanted)
    return problems


def _erase_old_indexes(project: Project, memory_id: str) -> None:
    if database.exists(project):
        with database.opened(project) as db:
            versions.erase_old(db, memory_id)
            database.compact(db)
    if memory_id.startswith(shared.PREFIX):
        for folder in undo.copy_folders(project):
            (folder / pointers.INDEX_FILE).unlink(missing_ok=True)


def _latest_versions(project: Project) -> list[Version]:
    if not database.exists(project):
        return []
    with database.opened(project) as db:
        return versions.latest_of_each(db)


def _memories_with_copies(project: Project) -> list[Memory]:
    """Return the memories that have saved copies. Only their ids and names are filled in."""
    found = []
    for folder in undo.copy_folders(project):
        for path in folder.rglob("*.[mM][dD]"):
            found.append(_named_only(shared.PREFIX + path.relative_to(folder).as_posix()[:-3]))
    return found


def _named_only(memory_id: str) -> Memory:
    named = {"id": memory_id, "name": memory_id.partition(":")[2]}
    return Memory._make((dict.fromkeys(Memory._fields, "") | named).values())


def _drop_pointer(project: Project, names: set[str]) -> None:
    """Remove the memory's pointer, which an agent that deleted the memory may have left."""
    store = shared.store(project)
    if targets.index_that_lists(store, pointers.index_files(store), names):
        with changes.writing(project, shared.writable_store(project)) as writer:
            writer.apply([], lambda indexes, _: deleting.without_pointers(store, indexes, names))


def _erase_versions(project: Project, names: Sequence[_Name], indexes: Sequence[str]) -> None:
    with database.opened(project) as db:
        for name in names:
            if not name.is_taken:
                path = os.fsdecode(versions.last_path(db, name.memory.id) or b"")
                if os.path.lexists(path):
                    project.warn(f"{path} is still there, in a store that lore did not change")
                versions.erase_file(db, name.memory.id)
            versions.erase(db, name.rows)
            is_shared = name.memory.id.startswith(shared.PREFIX)
            for index in indexes if is_shared else [pointers.INDEX_FILE]:
                _erase_kept_pointers(db, shared.store(project), name, index)
        database.compact(db)


def _erase_kept_pointers(db: database.History, store: Store, name: _Name, index: str) -> None:
    """Take the memory's pointer, which quotes it, out of the kept versions of an index."""
    index_id = f"{name.memory.id.partition(':')[0]}:{index[:-3]}"
    texts = [one for one in versions.for_memory(db, index_id) if one.change != DELETED]
    by_digest = {one.digest: one for one in texts}
    if name.is_taken:
        # From the read that saw the name reused, the pointer is the other memory's.
        reuse = next(one for one in name.others if one.number > name.rows[-1].number)
        for one in texts:
            if one.number > reuse.number or one.seen == reuse.seen or one.replaced is None:
                by_digest.pop(one.digest, None)
    pointer_names = targets.keys_in_index(store, index, name.pointer_names)
    for version in by_digest.values():
        data = versions.read_data(db, version)
        rest = restoring.strip_pointers(data, pointer_names, pointers.folder_of(index))
        if rest != data:
            versions.rewrite(db, version, rest)


def _erase_copy(folder: Path, name: _Name, indexes: Sequence[str]) -> None:
    """Erase the memory and its pointer from a folder of copies, unless the copy is another's."""
    own = {one.digest for one in name.rows}
    foreign = {one.digest for one in name.others} - own
    for path in list(folder.rglob("*.[mM][dD]")):
        if path.relative_to(folder).as_posix()[:-3] == name.memory.key:
            digest = text.digest(files.read(path, files.ANY_SIZE))
            if digest in foreign or (name.is_taken and digest not in own):
                return
            files.delete(path)
    for index in indexes:
        _drop_from_copied_index(folder / index, name.pointer_names, pointers.folder_of(index))


def _drop_from_copied_index(path: Path, names: set[str], folder: str) -> None:
    if os.path.exists(path):
        data = files.read(path, files.ANY_SIZE)
        rest = restoring.strip_pointers(data, names, folder)
        if rest != data:
            files.replace(path, rest)
