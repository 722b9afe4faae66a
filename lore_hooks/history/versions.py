"""The rows of a history."""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from lore_hooks.memories import pointers
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

ADDED = "added"
CHANGED = "changed"
DELETED = "deleted"
# The kind of an index that holds only pointers, and so is no memory.
POINTERS = "pointers only"
SHORT_DIGEST = 7


class Version(NamedTuple):
    """A deletion has the fields of the text that was deleted, but no data."""

    number: int
    id: str
    change: str
    time: float
    seen: float
    replaced: float | None
    is_first_sight: bool
    is_forgotten: bool
    digest: str
    name: str
    description: str | None
    kind: str | None
    file_name: bytes
    mode: int
    modified: float

    @property
    def short(self) -> str:
        return self.digest[:SHORT_DIGEST]

    @property
    def prefix(self) -> str:
        return self.id.partition(":")[0] + ":"

    @property
    def key(self) -> str:
        return self.id.partition(":")[2]

    @property
    def is_index(self) -> bool:
        return pointers.is_index(self.key)


_SELECT = f"SELECT {', '.join(Version._fields)} FROM versions"


def _select(db: sqlite3.Connection, condition: str, *values: object) -> list[Version]:
    return [Version._make(row) for row in db.execute(f"{_SELECT} {condition}", values)]


def all_versions(db: sqlite3.Connection) -> list[Version]:
    """Oldest first."""
    return _select(db, "ORDER BY number")


def for_memory(db: sqlite3.Connection, memory_id: str) -> list[Version]:
    """Oldest first."""
    return _select(db, "WHERE id = ? ORDER BY number", memory_id)


def latest(db: sqlite3.Connection, memory_id: str) -> Version | None:
    found = _select(db, "WHERE id = ? ORDER BY number DESC LIMIT 1", memory_id)
    return next(iter(found), None)


def latest_of_each(db: sqlite3.Connection) -> list[Version]:
    return _select(db, "WHERE number IN (SELECT max(number) FROM versions GROUP BY id)")


def read_data(db: sqlite3.Connection, version: Version) -> bytes:
    """The file's exact bytes."""
    query = "SELECT data FROM versions WHERE id = ? AND digest = ? AND data IS NOT NULL"
    for (packed,) in db.execute(query, [version.id, version.digest]):
        try:
            return zlib.decompress(packed)
        except zlib.error:
            continue
    raise LoreError(f"version {version.short} of {version.id} is damaged, or no longer kept")


def add(db: sqlite3.Connection, version: Version, content: bytes | None, now: float) -> None:
    """Add a row under the next number, and mark the one before it as replaced `now`."""
    query = "UPDATE versions SET replaced = ? WHERE id = ? AND replaced IS NULL"
    db.execute(query, [now, version.id])
    packed = None
    if content is not None:
        packed = zlib.compress(content)
    marks = ", ?" * len(version)
    db.execute(f"INSERT INTO versions VALUES (NULL{marks})", [*version[1:], packed])


def rewrite(db: sqlite3.Connection, version: Version, content: bytes) -> None:
    """Give other bytes to every row that stands for this text."""
    where = "WHERE id = ? AND digest = ?"
    same = [version.id, version.digest]
    packed = zlib.compress(content)
    db.execute(f"UPDATE versions SET data = ? {where} AND data IS NOT NULL", [packed, *same])
    db.execute(f"UPDATE versions SET digest = ? {where}", [text.digest(content), *same])


def mark_forgotten(db: sqlite3.Connection, version: Version) -> None:
    """Its deletion, past or coming, is no loss."""
    db.execute("UPDATE versions SET is_forgotten = 1 WHERE number = ?", [version.number])


def mark_renames(db: sqlite3.Connection, seen: float) -> None:
    """A deletion is no loss if its text was added under another name at the same time."""
    added = "SELECT digest FROM versions WHERE seen = ?1 AND change = 'added'"
    deletions = f"seen = ?1 AND change = 'deleted' AND digest IN ({added})"
    db.execute(f"UPDATE versions SET is_forgotten = 1 WHERE {deletions}", [seen])


def last_path(db: sqlite3.Connection, memory_id: str) -> bytes | None:
    row = db.execute("SELECT path FROM files WHERE id = ?", [memory_id]).fetchone()
    return next(iter(row or []), None)


def erase_old(db: sqlite3.Connection, memory_id: str) -> None:
    db.execute("DELETE FROM versions WHERE id = ? AND replaced IS NOT NULL", [memory_id])


def erase(db: sqlite3.Connection, rows: Iterable[Version]) -> None:
    db.executemany("DELETE FROM versions WHERE number = ?", [[one.number] for one in rows])


def erase_file(db: sqlite3.Connection, memory_id: str) -> None:
    """Forget that the memory's file was ever seen."""
    db.execute("DELETE FROM files WHERE id = ?", [memory_id])
