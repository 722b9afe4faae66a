"""Read and write the rows of a history database."""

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
# The kind of an index that holds only pointers, and so is not a memory.
POINTERS = "pointers only"
SHORT_DIGEST = 7


class Version(NamedTuple):
    """One row of the `versions` table. docs/reference/history.md explains the columns.

    A deletion has the fields of the text that was deleted, but no data.
    """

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
        """Return the abbreviated digest by which users name a version."""
        return self.digest[:SHORT_DIGEST]

    @property
    def prefix(self) -> str:
        """Return the store's part of the id, with its colon."""
        return self.id.partition(":")[0] + ":"

    @property
    def key(self) -> str:
        """Return the part of the id that names the memory within its store."""
        return self.id.partition(":")[2]

    @property
    def is_index(self) -> bool:
        return pointers.is_index(self.key)


_SELECT = f"SELECT {', '.join(Version._fields)} FROM versions"


def all_versions(db: sqlite3.Connection) -> list[Version]:
    """Return every row, oldest first."""
    return _select(db, "ORDER BY number")


def for_memory(db: sqlite3.Connection, memory_id: str) -> list[Version]:
    """Return one memory's rows, oldest first."""
    return _select(db, "WHERE id = ? ORDER BY number", memory_id)


def latest(db: sqlite3.Connection, memory_id: str) -> Version | None:
    """Return a memory's newest row, or None if it has none."""
    found = _select(db, "WHERE id = ? ORDER BY number DESC LIMIT 1", memory_id)
    return found[0] if found else None


def latest_of_each(db: sqlite3.Connection) -> list[Version]:
    """Return the newest row of every memory, including deleted memories."""
    return _select(db, "WHERE number IN (SELECT max(number) FROM versions GROUP BY id)")


def read_data(db: sqlite3.Connection, version: Version) -> bytes:
    """Return the exact bytes that the file had in this version."""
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
    packed = None if content is None else zlib.compress(content)
    marks = ", ?" * len(version)
    db.execute(f"INSERT INTO versions VALUES (NULL{marks})", [*version[1:], packed])


def rewrite(db: sqlite3.Connection, version: Version, content: bytes) -> None:
    """Replace the text, and the digest, in every row of the memory that has this version's text."""
    where = "WHERE id = ? AND digest = ?"
    same = [version.id, version.digest]
    packed = zlib.compress(content)
    db.execute(f"UPDATE versions SET data = ? {where} AND data IS NOT NULL", [packed, *same])
    db.execute(f"UPDATE versions SET digest = ? {where}", [text.digest(content), *same])


def mark_forgotten(db: sqlite3.Connection, version: Version) -> None:
    """Mark a version so that its deletion, past or future, is not reported as a loss."""
    db.execute("UPDATE versions SET is_forgotten = 1 WHERE number = ?", [version.number])


def mark_renames(db: sqlite3.Connection, seen: float) -> None:
    """Mark as forgotten each deletion whose text was added under another name in the same read."""
    added = "SELECT digest FROM versions WHERE seen = ?1 AND change = 'added'"
    deletions = f"seen = ?1 AND change = 'deleted' AND digest IN ({added})"
    db.execute(f"UPDATE versions SET is_forgotten = 1 WHERE {deletions}", [seen])


def last_path(db: sqlite3.Connection, memory_id: str) -> bytes | None:
    """Return the path at which the memory's file was last seen, or None."""
    row = db.execute("SELECT path FROM files WHERE id = ?", [memory_id]).fetchone()
    return row[0] if row else None


def erase_old(db: sqlite3.Connection, memory_id: str) -> None:
    """Delete all of a memory's rows except its current version."""
    db.execute("DELETE FROM versions WHERE id = ? AND replaced IS NOT NULL", [memory_id])


def erase(db: sqlite3.Connection, rows: Iterable[Version]) -> None:
    db.executemany("DELETE FROM versions WHERE number = ?", [[one.number] for one in rows])


def erase_file(db: sqlite3.Connection, memory_id: str) -> None:
    """Forget that the memory's file was ever seen."""
    db.execute("DELETE FROM files WHERE id = ?", [memory_id])


def _select(db: sqlite3.Connection, condition: str, *values: object) -> list[Version]:
    return [Version._make(row) for row in db.execute(f"{_SELECT} {condition}", values)]
