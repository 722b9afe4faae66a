"""Open a project's mirror. It is only a cache, so no fault in it is the caller's problem."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from lore_hooks import files
from lore_hooks.mirror.location import SCHEMA_VERSION, discard

LOCK_SECONDS = 0.5

_TABLES = [
    """CREATE TABLE files (
        path BLOB PRIMARY KEY, stamp TEXT, digest TEXT, settled INTEGER, folder TEXT,
        identity TEXT, problem TEXT, memory INTEGER
    ) WITHOUT ROWID""",
    """CREATE TABLE memories (
        id TEXT, source TEXT, name TEXT, description TEXT, type TEXT COLLATE NOCASE, path BLOB,
        modified REAL, branch TEXT, digest TEXT, mark TEXT, origin TEXT, has_secret INTEGER,
        content TEXT
    )""",
    # These let a refresh and a search stay off the pages that hold the bodies.
    "CREATE INDEX memories_kind ON memories (type, source)",
    "CREATE INDEX memories_origin ON memories (mark) WHERE origin IS NOT NULL",
    "CREATE VIRTUAL TABLE search USING fts5(name, description, body, tokenize='porter ascii')",
    # Each memory's distinct words, unstemmed: for correcting typos and for comparing changes.
    """CREATE VIRTUAL TABLE terms USING fts5(
        words, weights UNINDEXED, tokenize='ascii', detail='none'
    )""",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row)",
    """CREATE TABLE mentions (
        name TEXT, path TEXT, memory INTEGER, PRIMARY KEY (name, path, memory)
    ) WITHOUT ROWID""",
    "CREATE INDEX mentions_memory ON mentions (memory)",
    # Has a row while every file is settled: the whole scan at a glance.
    "CREATE TABLE level (scan BLOB, folders TEXT, warnings TEXT)",
    # Has a row while the full-text indexes may still hold the words of a removed memory.
    "CREATE TABLE unscrubbed (memory INTEGER)",
]
# Errors that say the file cannot be used just now. Any other means that it is damaged.
_UNAVAILABLE = ("BUSY", "LOCKED", "READONLY", "FULL", "CANTOPEN", "IOERR", "PERM", "PROTOCOL")

T = TypeVar("T")


def use(path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    """Run `work` on the mirror: once more after rebuilding it, and failing that in memory."""
    for _ in range(2):
        try:
            files.make_folder(path.parent, 0o700)
            if not path.exists():
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
                files.give_to_folder_owner(path)
            return _run(str(path), work)
        except OSError:
            break
        # Damage that SQLite does not notice comes out as values of the wrong type.
        except (sqlite3.Error, TypeError, ValueError, LookupError, AttributeError) as error:
            name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if name.startswith(_UNAVAILABLE):
                break
            discard(path)
    return _run(":memory:", work)


def _run(location: str, work: Callable[[sqlite3.Connection], T]) -> T:
    with closing(sqlite3.connect(location, timeout=LOCK_SECONDS, isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = ON")
        if _version(db) != SCHEMA_VERSION:
            _create(db)
        return work(db)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _create(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    if _version(db) != SCHEMA_VERSION:  # Another process may have been quicker.
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("not this version's mirror")
        for statement in _TABLES:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    db.execute("COMMIT")
