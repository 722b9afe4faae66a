"""What `lore log` and `lore diff` show."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.history import versions
from lore_hooks.history.versions import ADDED, DELETED, POINTERS, Version
from lore_hooks.util import text


class Entry(NamedTuple):
    time: float
    change: str
    id: str
    name: str
    description: str | None
    # None for the first sight of a store.
    version: str | None


class Difference(NamedTuple):
    last: Version
    # None if the older text is no longer kept.
    old: bytes | None
    new: bytes


def _newest_first(rows: Sequence[Version]) -> list[Version]:
    return sorted(rows, key=lambda one: (one.time, one.number), reverse=True)


def _entry(one: Version) -> Entry:
    return Entry(one.time, one.change, one.id, one.name, one.description, one.short)


def of_note(rows: Sequence[Version]) -> list[Entry]:
    return [_entry(one) for one in reversed(rows)]


def of_project(rows: Sequence[Version]) -> list[Entry]:
    """Newest first, with one entry for the first sight of each store."""
    entries = [_entry(one) for one in _newest_first(rows) if not one.is_first_sight]
    first_sights: dict[str, list[Version]] = {}
    for one in rows:
        if one.is_first_sight:
            first_sights.setdefault(one.prefix, []).append(one)
    for prefix, sighted in first_sights.items():
        notes = [one for one in sighted if one.kind != POINTERS] or sighted
        if len(notes) == 1:
            entries.append(_entry(notes[0]))
            continue
        # The newest note's time, so that the line stays below every later change.
        moment = max(one.time for one in sighted)
        description = f"first seen, with {text.count(len(notes), 'memory', 'memories')}"
        entries.append(Entry(moment, ADDED, prefix, prefix[:-1], description, None))
    return sorted(entries, key=lambda entry: -entry.time)


def differences(
    db: sqlite3.Connection, rows: Sequence[Version], since: float | None
) -> list[Difference]:
    """One for each note that changed since then, or else for the latest change."""
    changes = [one for one in rows if not one.is_first_sight]
    if since is None:
        wanted = _latest(changes)
    else:
        wanted = [one for one in changes if one.time >= since]
    by_id: dict[str, list[Version]] = {}
    for one in wanted:
        by_id.setdefault(one.id, []).append(one)
    found = []
    for own in by_id.values():
        new = b""
        if own[-1].change != DELETED:
            new = versions.data(db, own[-1])
        found.append(Difference(own[-1], _before(db, own[0]), new))
    return sorted(found, key=lambda one: -one.last.time)


def _latest(changes: Sequence[Version]) -> list[Version]:
    """A note goes before the index line that was written just after it."""
    last_seen = max((one.seen for one in changes), default=0)
    together = _newest_first([one for one in changes if one.seen == last_seen])
    return sorted(together, key=lambda one: one.kind == POINTERS)[:1]


def _before(db: sqlite3.Connection, change: Version) -> bytes | None:
    if change.change == ADDED:
        return b""
    earlier = [one for one in versions.of(db, change.id) if one.number < change.number]
    if not earlier:
        return None
    return versions.data(db, earlier[-1])
