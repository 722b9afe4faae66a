"""Bring versions back from the history, byte for byte, into the shared store."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.history import database, lookup, losses, versions
from lore_hooks.history.database import History
from lore_hooks.history.versions import DELETED, POINTERS, Version
from lore_hooks.memories.memory import HISTORY
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import diffs, encoding, files, locking, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import index, old_pointers, paths, undo
from lore_hooks.writer.old_pointers import OldIndexes
from lore_hooks.writer.write import Result


class Return(NamedTuple):
    """A version, and the file in the shared store that it becomes."""

    version: Version
    data: bytes
    file_name: str

    @property
    def key(self) -> str:
        return self.file_name[:-3]


def one(project: Project, name: str, at: str | None) -> Result:
    store = shared.writable_store(project)
    with recall.history(project) as db:
        rows = lookup.named(db, name)
        if at is None:
            version = _previous(store, rows)
        else:
            version = lookup.at(rows, at)
        back = _return_of(db, store, version, set())
        indexes = OldIndexes(db, store)
    path = store.folder / back.file_name
    memory_id = store.prefix + back.key
    with locking.locked(store.folder):
        paths.check_contained(store, path)
        old = files.read_if_present(path, files.ANY_SIZE)
        if old is None:
            result = _created(store, back)
        elif old == back.data:
            result = Result("unchanged", memory_id, path)
        else:
            command = undo.keep(project, store, back.file_name, old)
            result = Result("restored", memory_id, path, _diff(old, back), command)
        _write(store, back, old)
        _point_to(project, store, indexes, [back], must_point=True)
    _finish(project, store, [back])
    return result


def deleted(project: Project, since: float, *, dry_run: bool) -> list[Result]:
    store = shared.writable_store(project)
    with recall.history(project) as db:
        latest = versions.latest_of_each(db)
        gone = [one for one in losses.vanished(latest) if one.seen >= since]
        returns = _returns(project, db, store, gone)
        indexes = OldIndexes(db, store)
        for one in losses.written_over(versions.every(db), since):
            command = undo.command(project, one.id)
            project.warn(
                f"{one.id} was deleted and then written anew, and is left as it is. "
                f"To get the old text back: {command} --at {one.short}"
            )
    returns = _without_forgotten_pointers(store, returns, latest)
    if returns and not dry_run:
        with locking.locked(store.folder):
            for back in returns:
                paths.check_contained(store, store.folder / back.file_name)
            # The index goes last, so that a crash never leaves a pointer dangling.
            for back in sorted(returns, key=lambda back: back.version.is_index):
                _write(store, back, None)
            _point_to(project, store, indexes, returns, must_point=False)
        _finish(project, store, returns)
    return [_created(store, back) for back in returns]


def _previous(store: Store, rows: Sequence[Version]) -> Version:
    """The text before the latest change or deletion."""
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


def _returns(project: Project, db: History, store: Store, gone: Sequence[Version]) -> list[Return]:
    """The shared store's own notes go first, and so keep their names."""
    found = []
    taken: set[str] = set()
    for version in sorted(gone, key=lambda one: (one.prefix != store.prefix, one.id)):
        if version.prefix != store.prefix and version.kind == POINTERS:
            continue
        if version.prefix != store.prefix and version.kind == HISTORY:
            project.warn(f"{version.prefix[:-1]}'s summaries of sessions come back only by name")
            continue
        try:
            back = _return_of(db, store, version, taken)
        except LoreError as error:
            project.warn(str(error))
            continue
        if not os.path.lexists(store.folder / back.file_name):
            taken.add(back.file_name)
            found.append(back)
    return found


def _return_of(db: History, store: Store, version: Version, taken: set[str]) -> Return:
    data = versions.data(db, version)
    file_name = os.fsdecode(version.file_name)
    if os.path.isabs(file_name) or ".." in Path(file_name).parts:
        raise LoreError(f"the history gives {version.id} a file outside the store")
    if version.prefix == store.prefix:
        return Return(version, data, file_name)
    # Another agent's note gets a name that says so, and that no other note has.
    source = lookup.as_memory(version).source_tool
    stem = f"{source}-{Path(file_name).stem}"
    file_name = f"{stem}.md"
    number = 1
    while file_name in taken or _holds_another(store.folder / file_name, data):
        number += 1
        file_name = f"{stem}-{number}.md"
    return Return(version, data, file_name)


def _holds_another(path: Path, data: bytes) -> bool:
    return os.path.lexists(path) and files.read_if_present(path, files.ANY_SIZE) != data


def _without_forgotten_pointers(
    store: Store, returns: Sequence[Return], latest: Sequence[Version]
) -> list[Return]:
    own = [one for one in latest if one.prefix == store.prefix]
    forgotten = [one.key for one in own if one.change == DELETED and one.is_forgotten]
    found = []
    for back in returns:
        if not _is_own_index(store, back):
            found.append(back)
            continue
        data = old_pointers.without(back.data, forgotten)
        if data:
            found.append(back._replace(data=data))
    return found


def _is_own_index(store: Store, back: Return) -> bool:
    return back.version.is_index and back.version.prefix == store.prefix


def _created(store: Store, back: Return) -> Result:
    memory_id = text.from_file_name(store.prefix + back.key)
    result = Result("restored", memory_id, store.folder / back.file_name)
    if back.version.prefix == store.prefix:
        return result
    return Result(f"copied {back.version.id} to", memory_id, result.path)


def _diff(old: bytes, back: Return) -> str:
    sides = [encoding.readable(data) for data in (old, back.data)]
    return "\n".join(diffs.unified(sides[0], sides[1], back.file_name))


def _write(store: Store, back: Return, old: bytes | None) -> None:
    path = store.folder / back.file_name
    if old == back.data:
        return
    if not files.replace(path, back.data, back.version.mode, expected=old or b""):
        raise LoreError(f"{path} was changed meanwhile. Read it, then try again.")
    if old is None:
        # So that it is as old as it was.
        os.utime(path, (back.version.modified, back.version.modified))


def _point_to(
    project: Project,
    store: Store,
    indexes: OldIndexes,
    returns: Sequence[Return],
    *,
    must_point: bool,
) -> None:
    notes = [back for back in returns if not _is_own_index(store, back)]
    if not notes:
        return

    def put_back(lines: list[str]) -> list[str]:
        own = [back.version for back in notes if back.version.prefix == store.prefix]
        lines = indexes.with_pointers(lines, own, replace=must_point)
        for back in notes:
            if must_point or back.version.prefix != store.prefix:
                lines = indexes.with_any_pointer(lines, back.version, back.file_name)
        return lines

    index.edit_or_warn(project, store, put_back)
    index.warn_if_unloaded(project, store, [back.key for back in notes])


def _finish(project: Project, store: Store, returns: Sequence[Return]) -> None:
    """Another agent's deleted note is no loss once it has been copied."""
    copied = [back.version.id for back in returns if back.version.prefix != store.prefix]
    if copied:
        with database.opened(project) as db:
            for memory_id in copied:
                last = versions.latest(db, memory_id)
                if last and last.change == DELETED:
                    versions.mark_forgotten(db, last)
    recall.refresh(project)
