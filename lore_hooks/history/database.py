"""Locate and open a project's history database, and track whether it is up to date.

The history cannot be rebuilt, so a damaged one is set aside and never deleted.
"""

import errno
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from lore_hooks.memories.scanner import Survey
from lore_hooks.project import Project
from lore_hooks.state import clock
from lore_hooks.util import dirs, files, locking, sqlite
from lore_hooks.util.errors import LoreError

_DAMAGED_SUFFIX = ".damaged-"

VERSION = 1

# docs/reference/history.md says what the columns mean.
_TABLES = [
    """CREATE TABLE versions (
        number INTEGER PRIMARY KEY, id TEXT, change TEXT, time REAL, seen REAL, replaced REAL,
        is_first_sight INTEGER, is_forgotten INTEGER, digest TEXT, name TEXT, description TEXT,
        kind TEXT, file_name BLOB, mode INTEGER, modified REAL, data BLOB
    )""",
    "CREATE INDEX versions_id ON versions (id)",
    "CREATE INDEX versions_replaced ON versions (replaced)",
    # The files as they were last seen. A stamp is empty while it cannot be relied on.
    "CREATE TABLE files (id TEXT PRIMARY KEY, path BLOB, stamp TEXT) WITHOUT ROWID",
    # The stores whose first scan has been recorded in full.
    "CREATE TABLE stores (prefix TEXT PRIMARY KEY) WITHOUT ROWID",
]

# An open history, for annotations in modules that do not import sqlite3.
History = sqlite3.Connection


class DamagedError(LoreError):
    """The history file is corrupt, or is not a history."""

    pass


class InterruptedWriteError(LoreError):
    """A killed process left a write unfinished. The next ordinary read rolls it back."""


def folder(project: Project) -> Path:
    return dirs.state() / "history" / project.id


def path_for(project: Project) -> Path:
    return folder(project) / "versions.sqlite3"


def exists(project: Project) -> bool:
    return os.path.lexists(path_for(project))


def damaged_copies(project: Project) -> list[Path]:
    """Return the damaged histories that were set aside."""
    return sorted(folder(project).glob(f"*{_DAMAGED_SUFFIX}*[0-9]"))


def deletion_flag(project: Project) -> Path:
    """Return the path of a file that exists from a deletion until a git hook has checked it."""
    return folder(project) / "deleted"


def now(project: Project) -> clock.TimeBounds:
    """Return bounds on the current time that hold even if the system clock is wrong."""
    return clock.read(project.id, path_for(project))


def is_up_to_date(project: Project, survey: Survey) -> bool:
    """Return whether there is nothing new to record, without opening the database."""
    if not survey.files and not exists(project):
        return True
    until, _, state = files.read_line(_marker_path(project)).partition(" ")
    try:
        return time.time() < float(until) and state == _state(project, survey)
    except (OSError, ValueError):
        return False


def mark_up_to_date(project: Project, survey: Survey, until: float) -> None:
    """Record that the history matches this survey, and stays valid up to the time `until`."""
    mark = f"{until} {_state(project, survey)}"
    files.replace(_marker_path(project), mark.encode(), 0o600, durable=False)


def mark_out_of_date(project: Project) -> None:
    """Make the next read compare the history with the files again."""
    with suppress(OSError):
        os.unlink(_marker_path(project))


@contextmanager
def opened(project: Project) -> Iterator[sqlite3.Connection]:
    """Lock and open the history for writing, creating it if needed.

    The block runs in a transaction that is committed unless it raises. A damaged history is set
    aside, and `DamagedError` is raised.
    """
    path = path_for(project)
    for parent in (dirs.state(), path.parent.parent, path.parent):
        files.make_folder(parent, 0o700)
    timeout = project.limits.history_lock_seconds
    with locking.locked(path.parent, timeout):
        try:
            if not path.exists():
                _create_file(path)
            with closing(sqlite3.connect(path, timeout=timeout, isolation_level=None)) as db:
                _check_schema(db, path)
                db.execute("PRAGMA secure_delete = ON")
                db.execute("BEGIN")
                yield db
                db.execute("COMMIT")
        except sqlite3.Error as error:
            if sqlite.is_read_only(error):
                raise PermissionError(errno.EACCES, "it cannot be written", str(path)) from None
            if sqlite.is_unavailable(error):
                raise LoreError(f"{path} cannot be used: {error}") from None
            aside = _set_aside(path)
            raise DamagedError(f"the history was damaged, and is set aside as {aside}") from None


@contextmanager
def read_only(project: Project) -> Iterator[sqlite3.Connection]:
    """Open the history without changing any file."""
    path = path_for(project)
    uri = sqlite.file_uri(path, "ro")
    timeout = project.limits.history_lock_seconds
    try:
        with closing(sqlite3.connect(uri, timeout=timeout, uri=True)) as db:
            _check_schema(db, path)
            yield db
    except sqlite3.Error as error:
        # A reader writes only to roll back what a killed writer left.
        if sqlite.is_read_only(error):
            raise InterruptedWriteError(f"{path} was left half written") from None
        if sqlite.is_unavailable(error):
            raise LoreError(f"{path} cannot be read: {error}") from None
        raise DamagedError(f"{path} is damaged: {error}") from None


@contextmanager
def empty() -> Iterator[sqlite3.Connection]:
    """Open an empty history in memory, for a project that has none yet."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        _create_tables(db)
        yield db


def compact(db: sqlite3.Connection) -> None:
    """Commit and vacuum, because rows that SQLite moved may have left old text in its pages."""
    db.execute("COMMIT")
    db.execute("VACUUM")
    db.execute("BEGIN")


def _marker_path(project: Project) -> Path:
    return folder(project) / "seen"


def _state(project: Project, survey: Survey) -> str:
    """Return a text that changes with any memory, the history, a setting or the confirmed time."""
    status = os.stat(path_for(project))
    sums = f"{zlib.crc32(survey.fingerprint)} {zlib.adler32(survey.fingerprint)}"
    chosen = f"{project.settings.history_days} {survey.sources_off!a}"
    return f"{sums} {status.st_mtime_ns} {status.st_size} {chosen} {now(project).earliest}"


def _check_schema(db: sqlite3.Connection, path: Path) -> None:
    """Raise unless this is a history that this version can use. SQLite accepts an empty file."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise LoreError(f"{path} was written by a later version of lore. Upgrade lore to use it.")
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if version != VERSION or not tables >= {"versions", "files", "stores"}:
        raise sqlite3.DatabaseError("it is empty, or has lost a table")


def _create_file(path: Path) -> None:
    """Create the history under another name first, so that a kill never leaves an empty one."""
    new = path.with_name(files.TEMPORARY_PREFIX + os.urandom(6).hex())
    os.close(os.open(new, files.READ_FLAGS | os.O_CREAT, 0o600))
    files.give_to_folder_owner(new)
    with closing(sqlite3.connect(new, isolation_level=None)) as db:
        _create_tables(db)
    # SQLite would play a deleted history's journal back into the new file.
    Path(f"{path}-journal").unlink(missing_ok=True)
    os.replace(new, path)


def _create_tables(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA auto_vacuum = FULL")
    db.execute("BEGIN")
    for statement in _TABLES:
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.execute("COMMIT")


def _set_aside(path: Path) -> str:
    """Rename a damaged history and its journal, and return the new path."""
    aside = f"{path}{_DAMAGED_SUFFIX}{time.time_ns()}"
    os.replace(path, aside)
    with suppress(FileNotFoundError):
        os.replace(f"{path}-journal", f"{aside}-journal")
    return aside
