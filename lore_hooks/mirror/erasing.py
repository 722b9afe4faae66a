"""Erase a purged memory from every project's mirrors.

A project that links to a store, or once did, mirrors its files. So every mirror is asked what
it holds, and one that cannot answer is deleted too. They are all rebuilt on demand.

Take out of the combined mirror the text that one project's stores have lost.
"""

import os
import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from lore_hooks.memories.scanner import File, Survey
from lore_hooks.mirror import database, indexer
from lore_hooks.project import Project
from lore_hooks.util import dirs, files, sqlite, text
from lore_hooks.util.errors import explain

LOCK_SECONDS = 0.5
SECONDS_IN_HOOK = 0.2


def delete_mirrors_holding(
    project: Project,
    file_names: Collection[str],
    digests: Collection[str],
    indexes: Collection[str],
) -> tuple[set[str], list[str]]:
    """Delete the mirrors that hold files of these names, or texts with these digests.

    Return the digests of all the unwanted texts, and what could not be deleted.

    `indexes` are the paths of the indexes that may quote them, which the project's own mirror has
    just read again.
    """
    try:
        paths = sorted(dirs.cache().iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return set(digests), []
    except OSError as error:
        return set(digests), [explain(error)]
    problems = []
    unwanted = set(digests)
    for path in paths:
        if not database.MIRROR_NAME.fullmatch(path.name):
            continue
        rows = _rows(path, "SELECT path, digest FROM files")
        held = [
            digest
            for file, digest in rows or []
            if digest in digests
            or os.path.basename(os.fsdecode(file)) in file_names
            or (os.fsdecode(file) in indexes and path != database.path_for(project))
        ]
        unwanted.update(held)
        if held or rows is None or _rows(path, "SELECT 1 FROM unscrubbed") != []:
            problems += _delete(path)
    return unwanted, problems


def _rows(path: Path, query: str) -> list[tuple[str, str]] | None:
    """Return the query's rows, or None if the file is locked or damaged."""
    try:
        with closing(sqlite3.connect(sqlite.file_uri(path, "ro"), timeout=0, uri=True)) as db:
            return db.execute(query).fetchall()
    except sqlite3.Error:
        return None


def _delete(path: Path) -> list[str]:
    problems = []
    for file in (f"{path}-journal", path):
        try:
            if os.path.lexists(file):
                files.delete(file)
        except OSError as error:
            problems.append(explain(error))
    return problems


def erase_leftovers(survey: Survey) -> None:
    """Where that cannot be done, or not in a hook's time, the whole file goes."""
    path = database.combined_path()
    deadline = float("inf")
    lock_seconds = LOCK_SECONDS
    try:
        address = sqlite.file_uri(path, "rw")
        with closing(sqlite3.connect(address, timeout=lock_seconds, uri=True)) as db:
            if _outdated(db, survey) or db.execute("SELECT 1 FROM unscrubbed").fetchone():
                _remove(db, survey, deadline)
    except (sqlite3.Error, TimeoutError, TypeError, ValueError):
        database.discard(path)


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
