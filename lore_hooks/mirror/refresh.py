"""Bring the mirror level with the files."""

import json
import marshal
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Note
from lore_hooks.util import encoding, files, text

# A file this fresh can change again without its times changing, so its bytes are compared.
# Two seconds is the coarsest tick among file systems.
SETTLE_NANOSECONDS = 2_000_000_000
# Work is committed this often, so a hook that runs out of time leaves progress behind.
BATCH_SECONDS = 0.2
# One note cannot be indexed in batches, so a hook takes only its start. Other reads take it all.
MAX_CHARACTERS_IN_HOOK = 100_000


class Row(NamedTuple):
    stamp: str
    digest: str
    settled: bool
    folder: str | None
    # None if the file is no memory.
    identity: str | None
    problem: str | None
    # The rowid in `memories`, if it is listed.
    memory: int | None
    # Whether a hook has read only its start.
    shortened: bool = False


Owns = Callable[[str], bool]


class Batches:
    """Commits what has been done, whenever `pause` is called and a batch is due."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._started = time.monotonic()

    def pause(self) -> None:
        if time.monotonic() - self._started > BATCH_SECONDS:
            self._db.execute("COMMIT")
            self._db.execute("BEGIN")
            self._started = time.monotonic()


def refresh(
    db: sqlite3.Connection, found: Sequence[File], owns: Owns, *, in_hook: bool
) -> list[str]:
    """Returns a warning for each file that cannot be read.

    The connection is left holding a lock, so what is read next is what this refresh saw.
    """
    scan = _fingerprint(found)
    db.execute("BEGIN")
    level = db.execute("SELECT folders, warnings FROM level WHERE scan = ?", [scan]).fetchone()
    if level and all(owns(folder) == ours for folder, ours in json.loads(level[0]).items()):
        return list(json.loads(level[1]))
    db.execute("ROLLBACK")
    db.execute("BEGIN IMMEDIATE")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    db.execute("DELETE FROM level WHERE true")  # With a condition, an empty table costs no write.
    rows = _update(db, found, owns, in_hook)
    warnings = [f"skipped {path}: {row.problem}" for path, row in rows.items() if row.problem]
    if all(row.settled and not row.shortened for row in rows.values()):
        folders = {row.folder: owns(row.folder) for row in rows.values() if row.folder}
        db.execute(
            "INSERT INTO level VALUES (?, ?, ?)", [scan, *map(json.dumps, (folders, warnings))]
        )
    db.execute("COMMIT")
    return warnings


def _fingerprint(found: Sequence[File]) -> bytes:
    """What `_stamp` says of each file, several times cheaper."""
    stores, _, paths, stamps = zip(*found, strict=True)
    prefixes = [(store.prefix, str(store.folder)) for store, _ in groupby(stores)]
    return marshal.dumps([paths, stamps, prefixes], 2)  # Later formats depend on reference counts.


def _load(db: sqlite3.Connection) -> dict[str, Row]:
    return {os.fsdecode(row[0]): Row._make(row[1:]) for row in db.execute("SELECT * FROM files")}


def _stamp(file: File) -> str:
    return f"{file.stamp} {file.store.prefix!a} {len(file.key)}"


def _is_wanted(row: Row, taken: set[str | None], owns: Owns) -> bool:
    """Whether the file is to be listed: it is this project's, and the first of its identity."""
    return bool(row.identity) and row.identity not in taken and (not row.folder or owns(row.folder))


def _update(
    db: sqlite3.Connection, found: Sequence[File], owns: Owns, in_hook: bool
) -> dict[str, Row]:
    from lore_hooks.mirror import indexer

    known, current = _load(db), {}
    batches = Batches(db)
    for path in known.keys() - {file.path for file in found}:
        db.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
        indexer.remove(db, known[path].memory)
        batches.pause()
    taken: set[str | None] = set()
    for file in found:
        before = known.get(file.path)
        row, note = _examine(file, before, in_hook)
        if row.memory is None and not note and _is_wanted(row, taken, owns):
            # Unchanged, but its twin is gone or its folder has turned out to be ours.
            row, note = _examine(file, None, in_hook)
        if listed := _is_wanted(row, taken, owns):
            taken.add(row.identity)
        if before and not (listed and row.memory is not None):
            indexer.remove(db, before.memory)
            row = row._replace(memory=None)
        if listed and note:
            row = row._replace(memory=indexer.add(db, file, note, row.digest))
        if row != before:
            values = [os.fsencode(file.path), *row]
            db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        current[file.path] = row
        batches.pause()
    indexer.scrub(db, batches.pause)
    return current


def _examine(file: File, before: Row | None, in_hook: bool) -> tuple[Row, Note | None]:
    """The file's row, and its note if it had to be parsed."""
    stamp = _stamp(file)
    if before and before.shortened and not in_hook:
        before = None
    if before and before.stamp == stamp and before.settled:
        return before, None
    now = time.time_ns()
    settled = all(abs(now - moment) > SETTLE_NANOSECONDS for moment in file.stamp[:2])
    try:
        data = files.read(file.path)
    except OSError as error:
        return Row(stamp, "", False, None, None, error.strerror, None), None
    digest = text.digest(data)
    if before and (before.stamp, before.digest) == (stamp, digest):
        return before._replace(settled=settled), None
    try:
        source = encoding.decode(data)
        shortened = in_hook and len(source) > MAX_CHARACTERS_IN_HOOK
        if shortened:
            source = _start(source)
        note = _parse(file, source)
    except ValueError as error:
        return Row(stamp, digest, settled, None, None, str(error), None), None
    if note is None:
        return Row(stamp, digest, settled, None, None, None, None, shortened), None
    identity = f"{file.store.source} {note.identity}" if note.identity else file.id
    return Row(stamp, digest, settled, note.folder, identity, None, None, shortened), note


def _start(source: str) -> str:
    """Whole words only, since half of a secret could not be masked."""
    start = source[:MAX_CHARACTERS_IN_HOOK]
    return start[: max(start.rfind(" "), start.rfind("\n"), 0)]


def _parse(file: File, source: str) -> Note | None:
    from lore_hooks.memories.parser import parse

    return (file.store.parser or parse)(file.key, source)
