"""Take out of the combined mirror the text that one project's stores have lost."""

import os
import sqlite3
import time
from contextlib import closing

from lore_hooks.memories.scanner import File
from lore_hooks.memories.survey import Survey
from lore_hooks.mirror import location
from lore_hooks.util import files, sqlite_uri, text

LOCK_SECONDS = 0.5
SECONDS_IN_HOOK = 0.2


def erase(survey: Survey, *, in_hook: bool) -> None:
    """Where that cannot be done, or not in a hook's time, the whole file goes."""
    path = location.combined_path()
    deadline = float("inf")
    lock_seconds = LOCK_SECONDS
    if in_hook:
        deadline = time.monotonic() + SECONDS_IN_HOOK
        lock_seconds = SECONDS_IN_HOOK
    try:
        address = sqlite_uri.of(path, "rw")
        with closing(sqlite3.connect(address, timeout=lock_seconds, uri=True)) as db:
            if _outdated(db, survey) or db.execute("SELECT 1 FROM unscrubbed").fetchone():
                _remove(db, survey, deadline)
    except (sqlite3.Error, TimeoutError, TypeError, ValueError):
        location.discard(path)


def _outdated(db: sqlite3.Connection, survey: Survey) -> list[tuple[bytes, int | None]]:
    """The path and the memory of each. The project's own mirror may never have known them."""
    folders = [bytes(store.folder) for store in survey.stores]
    # Most agents' stores are found only while they exist.
    for (folder,) in db.execute("SELECT DISTINCT store_folder FROM files").fetchall():
        if not os.path.isdir(folder):
            folders.append(folder)
    present = {os.fsencode(file.path): file for file in survey.files}
    places = ", ".join("?" * len(folders))
    query = "SELECT path, memory, stamp, settled, digest FROM files"
    query += f" WHERE store_folder IN ({places})"
    found = []
    for path, memory, stamp, settled, digest in db.execute(query, folders).fetchall():
        if path not in present or (
            memory is not None and not _is_same(present[path], stamp, settled, digest)
        ):
            found.append((path, memory))
    return found


def _is_same(file: File, stamp: str, settled: bool, digest: str) -> bool:
    if settled and stamp.startswith(f"{file.stamp} "):
        return True
    try:
        return text.digest(files.read(file.path)) == digest
    except OSError:
        return False


def _remove(db: sqlite3.Connection, survey: Survey, deadline: float) -> None:
    from lore_hooks.mirror import indexer

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    db.execute("PRAGMA secure_delete = ON")
    db.execute("BEGIN IMMEDIATE")
    # Again, because another process may have refreshed it before the lock was taken.
    for path, memory in _outdated(db, survey):
        db.execute("DELETE FROM files WHERE path = ?", [path])
        indexer.remove(db, memory)
        check_time()
    db.execute("DELETE FROM last_survey")
    indexer.scrub(db, check_time)
    db.commit()
