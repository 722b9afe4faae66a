"""Look up memories and versions in the history, and build what `lore log` and `lore diff` show."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.history import versions
from lore_hooks.history.versions import ADDED, DELETED, POINTERS, Version
from lore_hooks.memories import memory, parser
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import encoding, text, times
from lore_hooks.util.errors import LoreError

MIN_DIGEST_LENGTH = 4


class Entry(NamedTuple):
    """One line of `lore log`."""

    time: float
    change: str
    id: str
    name: str
    description: str | None
    # None for an entry that stands for the first scan of a whole store.
    version: str | None


class Difference(NamedTuple):
    """A memory's text before and after one or more changes, of which `last` is the newest."""

    last: Version
    # None if the older text is no longer kept.
    old: bytes | None
    new: bytes


def as_memory(version: Version) -> Memory:
    """Return a version as a `Memory` without its body."""
    return Memory(
        id=version.id,
        project_path="",
        source_tool=version.prefix[:-1].partition("@")[0],
        name=version.name,
        description=version.description,
        memory_type=version.kind,
        content="",
        file_path=os.fsdecode(version.file_name),
        modified=version.modified,
        branch=None,
        digest=version.digest,
    )


def load_memory(project: Project, db: sqlite3.Connection, version: Version) -> Memory:
    """Return a version as a `Memory` with its body. If it does not parse, all of it is the body."""
    source = encoding.decode_lossy(versions.read_data(db, version))
    found = as_memory(version)._replace(project_path=project.layout.root, content=source)
    for store in agents.find_stores(project):
        if store.prefix == version.prefix:
            found = found._replace(file_path=str(store.folder / found.file_path))
    with suppress(ValueError):
        parsed = parser.parse(version.key, source)
        if parsed and not version.is_index:
            return found._replace(description=parsed.description, content=parsed.content)
    return found


def resolve_id(memories: Sequence[Memory], name: str) -> str:
    """Return the id of the memory with this name.

    The shared store's file of that name wins, so that an undo hint is never ambiguous.
    """
    if any(one.id == shared.PREFIX + name for one in memories):
        return shared.PREFIX + name
    return memory.named(memories, name).id


def find_versions(db: sqlite3.Connection, name: str, source: str | None = None) -> list[Version]:
    """Return the versions of the named memory, oldest first. The memory may be deleted."""
    known = [as_memory(one) for one in versions.latest_of_each(db)]
    known = [one for one in known if source in (None, one.source_tool)]
    return versions.for_memory(db, resolve_id(known, name))


def version_at(rows: Sequence[Version], wanted: str) -> Version:
    """Return the version that `wanted` refers to, which is the start of a digest or a time."""
    texts = [one for one in rows if one.change != DELETED]
    for one in reversed(texts):
        if len(wanted) >= MIN_DIGEST_LENGTH and one.digest.startswith(wanted.lower()):
            return one
    memory_id = rows[0].id
    advice = f"`lore log {memory_id}` lists the versions."
    try:
        moment = times.parse_end(wanted)
    except LoreError:
        problem = f"{wanted!r} is neither a version of {memory_id} nor a time ({times.EXAMPLES})"
        raise LoreError(f"{problem}. {advice}") from None
    earlier = [one for one in rows if one.time <= moment]
    if not earlier:
        raise LoreError(f"no version of {memory_id} is that old. {advice}")
    # If the memory was deleted at that time, this row stands for its last text.
    return earlier[-1]


def memory_log(rows: Sequence[Version]) -> list[Entry]:
    """Return the log entries for one memory's versions, newest first."""
    return [_entry(one) for one in reversed(rows)]


def project_log(rows: Sequence[Version]) -> list[Entry]:
    """Return a project's log, newest first, with one entry for the first scan of each store."""
    entries = [_entry(one) for one in _newest_first(rows) if not one.is_first_sight]
    first_sights: dict[str, list[Version]] = {}
    for one in rows:
        if one.is_first_sight:
            first_sights.setdefault(one.prefix, []).append(one)
    for prefix, sighted in first_sights.items():
        memories = [one for one in sighted if one.kind != POINTERS] or sighted
        if len(memories) == 1:
            entries.append(_entry(memories[0]))
            continue
        # Use the newest memory's time, so that the line stays below every later change.
        moment = max(one.time for one in sighted)
        description = f"first seen, with {text.count(len(memories), 'memory', 'memories')}"
        entries.append(Entry(moment, ADDED, prefix, prefix[:-1], description, None))
    return sorted(entries, key=lambda entry: -entry.time)


def differences(
    db: sqlite3.Connection, rows: Sequence[Version], since: float | None
) -> list[Difference]:
    """Return a difference for each memory that changed since then, or else for the last change."""
    changes = [one for one in rows if not one.is_first_sight]
    wanted = (
        _latest_change(changes) if since is None else [one for one in changes if one.time >= since]
    )
    by_id: dict[str, list[Version]] = {}
    for one in wanted:
        by_id.setdefault(one.id, []).append(one)
    found = []
    for own in by_id.values():
        new = b"" if own[-1].change == DELETED else versions.read_data(db, own[-1])
        found.append(Difference(own[-1], _data_before(db, own[0]), new))
    return sorted(found, key=lambda one: -one.last.time)


def _newest_first(rows: Sequence[Version]) -> list[Version]:
    return sorted(rows, key=lambda one: (one.time, one.number), reverse=True)


def _entry(one: Version) -> Entry:
    return Entry(one.time, one.change, one.id, one.name, one.description, one.short)


def _latest_change(changes: Sequence[Version]) -> list[Version]:
    """Return the newest change, preferring a memory to the index line written just after it."""
    last_seen = max((one.seen for one in changes), default=0)
    together = _newest_first([one for one in changes if one.seen == last_seen])
    return sorted(together, key=lambda one: one.kind == POINTERS)[:1]


def _data_before(db: sqlite3.Connection, change: Version) -> bytes | None:
    """Return the file's bytes before a change, or None if they are no longer kept."""
    if change.change == ADDED:
        return b""
    earlier = [one for one in versions.for_memory(db, change.id) if one.number < change.number]
    return versions.read_data(db, earlier[-1]) if earlier else None
