"""Where a project's history is, and whether it is up to date. Asking does not load SQLite.

Open a project's history. It cannot be rebuilt, so a damaged one is set aside, never deleted.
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

# docs/history.md says what the columns mean.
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
    # The stores whose first sight is complete.
    "CREATE TABLE stores (prefix TEXT PRIMARY KEY) WITHOUT ROWID",
]

# What the other parts call an open history.
History = sqlite3.Connection


def folder(project: Project) -> Path:
    return dirs.state() / "history" / project.id


def path_for(project: Project) -> Path:
    return folder(project) / "versions.sqlite3"


def damaged_copies(project: Project) -> list[Path]:
    return sorted(folder(project).glob(f"*{_DAMAGED_SUFFIX}*[0-9]"))


def exists(project: Project) -> bool:
    return os.path.lexists(path_for(project))


def deletion_flag(project: Project) -> Path:
    """It is there from a deletion until a git hook has looked at it."""
    return folder(project) / "deleted"


def _marker_path(project: Project) -> Path:
    return folder(project) / "seen"


def now(project: Project) -> clock.TimeBounds:
    return clock.read(project.id, path_for(project))


def _state(project: Project, survey: Survey) -> str:
    """Return a text that changes with any memory, the history, a setting or the confirmed time."""
    status = os.stat(path_for(project))
    sums = f"{zlib.crc32(survey.fingerprint)} {zlib.adler32(survey.fingerprint)}"
    chosen = f"{project.settings.history_days} {survey.sources_off!a}"
    return f"{sums} {status.st_mtime_ns} {status.st_size} {chosen} {now(project).earliest}"


def is_up_to_date(project: Project, survey: Survey) -> bool:
    if not survey.files and not exists(project):
        return True
    until, _, state = files.read_line(_marker_path(project)).partition(" ")
    try:
        return time.time() < float(until) and state == _state(project, survey)
    except (OSError, ValueError):
        return False


def mark_up_to_date(project: Project, survey: Survey, until: float) -> None:
    mark = f"{until} {_state(project, survey)}"
    files.replace(_marker_path(project), mark.encode(), 0o600, durable=False)


def mark_out_of_date(project: Project) -> None:
    with suppress(OSError):
        os.unlink(_marker_path(project))


class DamagedError(LoreError):
    pass


class InterruptedWriteError(LoreError):
    """The next ordinary read mends it."""


@contextmanager
def opened(project: Project) -> Iterator[sqlite3.Connection]:
    """One process at a time, in a transaction that is committed if the block ends well."""
    path = path_for(project)
    for folder in (dirs.state(), path.parent.parent, path.parent):
        files.make_folder(folder, 0o700)
    patience = project.limits.history_lock_seconds
    with locking.locked(path.parent, patience):
        try:
            if not path.exists():
                _create_file(path)
            with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as db:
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
    """It changes no file."""
    path = path_for(project)
    address = sqlite.file_uri(path, "ro")
    try:
        with closing(
            sqlite3.connect(address, timeout=project.limits.history_lock_seconds, uri=True)
        ) as db:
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
    """For a project that has no history yet."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        _create_tables(db)
        yield db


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
    aside = f"{path}{_DAMAGED_SUFFIX}{time.time_ns()}"
    os.replace(path, aside)
    with suppress(FileNotFoundError):
        os.replace(f"{path}-journal", f"{aside}-journal")
    return aside


def compact(db: sqlite3.Connection) -> None:
    """Rows that SQLite has moved may have left bytes in the gaps of its pages."""
    db.execute("COMMIT")
    db.execute("VACUUM")
    db.execute("BEGIN")
