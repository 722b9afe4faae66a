"""Record what has changed in the memory files since the last read, and prune old versions.

Versions are pruned by age and then by size. A memory's current version always stays.
"""

import errno
import math
import os
import sqlite3
import stat
import time
from contextlib import suppress

from lore_hooks.history import database, versions
from lore_hooks.history.versions import ADDED, CHANGED, DELETED, POINTERS, Version
from lore_hooks.memories import parser, pointers
from lore_hooks.memories.memory import LINKED
from lore_hooks.memories.scanner import File, Survey
from lore_hooks.memories.store import ParsedMemory
from lore_hooks.project import Project
from lore_hooks.state import clock
from lore_hooks.util import encoding, files, spelling, system, text, times
from lore_hooks.util.errors import LoreError, explain

# Work is committed this often, so a hook that runs out of time leaves progress behind.
BATCH_SECONDS = 0.2
# This much of a memory is enough to find its name and description.
MAX_PARSED_LENGTH = 100_000
MAX_FIELD_LENGTH = 300
# How often to check on files that no survey covers, such as those that a move left behind.
UNSURVEYED_SECONDS = 3600

MAX_BYTES = 50_000_000
# A store that nearly fills the limit by itself may take this many times its own size.
ROOM_FACTOR = 3
DROPPED_AT_ONCE = 20

# A deleted memory's last text has no other copy, so it goes after all other old versions.
_LAST_TEXT = """EXISTS (
    SELECT 1 FROM versions AS deletion
    WHERE deletion.id = versions.id AND deletion.change = 'deleted'
    AND deletion.replaced = versions.replaced
)"""


def record(project: Project, survey: Survey) -> None:
    """Bring the history up to date with a survey of the files.

    It never raises, because a problem with the history must not make a read fail.
    """
    try:
        try:
            _record(project, survey)
        except database.DamagedError as error:
            project.warn(str(error))
            _record(project, survey)
    except BlockingIOError:
        return  # Another process is recording these same files.
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            return  # That is usual in an agent's sandbox, so only the doctor reports it.
        project.warn(f"the history was not brought up to date: {explain(error)}")


def missing_ids(db: sqlite3.Connection, survey: Survey) -> list[str]:
    """Return the ids whose files existed when last seen, and are known to be gone now."""
    present = {file.id for file in survey.files}
    found = []
    for memory_id, path in db.execute("SELECT id, path FROM files"):
        if memory_id not in present and survey.is_gone(memory_id, os.fsdecode(path)):
            found.append(memory_id)
    return found


def prune(db: sqlite3.Connection, days: int, now: clock.TimeBounds) -> None:
    """Delete the versions that have expired, or for which there is no room."""
    if not now.is_behind:
        # A date in the future is from a clock that was ahead, and would keep its text too long.
        db.execute("UPDATE versions SET replaced = ?1 WHERE replaced > ?1", [now.latest])
    db.execute("DELETE FROM versions WHERE replaced < ?", [now.earliest - days * times.DAY])
    if _size(db) > MAX_BYTES:
        _shrink(db)


def _record(project: Project, survey: Survey) -> None:
    with database.opened(project) as db:
        recorder = _Recorder(db, project, survey)
        recorder.run()
        prune(db, project.settings.history_days, recorder.clock)
    if recorder.is_complete:
        database.mark_up_to_date(project, survey, recorder.next_check)


class _Recorder:
    """One pass that compares the surveyed files with the history, and adds the differences."""

    def __init__(self, db: sqlite3.Connection, project: Project, survey: Survey) -> None:
        # False if some file must be read again next time, even if it looks the same.
        self.is_complete = True
        self.next_check = math.inf
        self._db = db
        self._project = project
        self._survey = survey
        self._now = time.time()
        self.clock = database.now(project)
        # Rows of one read are matched by these two times, so they are equal if the clock allows.
        self._replaced = self.clock.latest if self.clock.is_behind else self._now
        self._known_stores = {prefix for (prefix,) in db.execute("SELECT prefix FROM stores")}
        self._batch_started = time.monotonic()

    def run(self) -> None:
        deleted = missing_ids(self._db, self._survey)
        for memory_id in deleted:
            self._record_deletion(memory_id)
        rows = self._db.execute("SELECT id, path, stamp FROM files")
        known = {memory_id: (os.fsdecode(path), stamp) for memory_id, path, stamp in rows}
        # Of two files with one id, the first store's is the memory.
        by_id = {file.id: file for file in reversed(_own_files(self._survey))}
        if known.keys() - by_id.keys():
            self.next_check = self._now + UNSURVEYED_SECONDS
        for memory_id, file in by_id.items():
            if known.get(memory_id) != (file.path, str(file.stamp)):
                self._record_file(file)
                self._commit_if_due()
        if deleted:
            versions.mark_renames(self._db, self._now)
        for prefix in {file.store.prefix for file in by_id.values()}:
            self._db.execute("INSERT OR IGNORE INTO stores VALUES (?)", [_storable(prefix)])

    def _commit_if_due(self) -> None:
        if time.monotonic() - self._batch_started > BATCH_SECONDS:
            self._db.execute("COMMIT")
            self._db.execute("BEGIN")
            self._batch_started = time.monotonic()

    def _record_deletion(self, memory_id: str) -> None:
        self._db.execute("DELETE FROM files WHERE id = ?", [memory_id])
        last = versions.latest(self._db, memory_id)
        if not last or last.change == DELETED:
            return
        now = self._now
        deletion = last._replace(change=DELETED, time=now, seen=now, is_first_sight=False)
        # The deletion's row expires together with the text that was deleted.
        versions.add(self._db, deletion._replace(replaced=self._replaced), None, self._replaced)
        files.replace(database.deletion_flag(self._project), b"", 0o600, durable=False)

    def _record_file(self, file: File) -> None:
        """Add a version for the file if its text has changed."""
        stamp = str(file.stamp) if file.is_settled else ""
        if not file.is_settled:
            self.is_complete = False
        try:
            data = files.read(file.path)
            mode = stat.S_IMODE(os.stat(file.path).st_mode)
        except OSError:
            return  # The mirror warns of it.
        self._db.execute(
            "REPLACE INTO files VALUES (?, ?, ?)", [file.id, os.fsencode(file.path), stamp]
        )
        last = versions.latest(self._db, file.id)
        is_current = last is not None and last.change != DELETED
        digest = text.digest(data)
        if last and is_current and last.digest == digest:
            return
        parsed = _parse_for_log(self._project, file, data, is_known=last is not None)
        if not parsed:
            return
        version = Version(
            number=0,
            id=file.id,
            change=CHANGED if is_current else ADDED,
            time=self._time_of(file, last),
            seen=self._now,
            replaced=None,
            is_first_sight=not last and _storable(file.store.prefix) not in self._known_stores,
            is_forgotten=False,
            digest=digest,
            name=_storable(parsed.name),
            description=_storable(parsed.description or "") or None,
            kind=_storable(parsed.type or "") or None,
            file_name=os.fsencode(system.relative(file.path, file.store.folder)),
            mode=mode,
            modified=file.modified,
        )
        versions.add(self._db, version, data, self._replaced)

    def _time_of(self, file: File, last: Version | None) -> float:
        """Return the file's modification time, or now if that would put versions out of order."""
        if last and file.modified < last.time:
            return self._now
        return min(file.modified, self._now)


def _own_files(survey: Survey) -> list[File]:
    """Return the surveyed files, except linked memories.

    Those are left to their own project, whose purge could not reach a copy here.
    """
    return [file for file in survey.files if file.store.source != LINKED]


def _storable(field: str) -> str:
    """Return the field cut to its maximum length, as text that SQLite accepts."""
    return text.from_file_name(field[:MAX_FIELD_LENGTH])


def _parse_for_log(
    project: Project, file: File, data: bytes, *, is_known: bool
) -> ParsedMemory | None:
    """Return the name, description and type to log, or None if this is no memory of the project."""
    parse = file.store.parser or parser.parse
    parsed = None
    with suppress(ValueError, LoreError):
        parsed = parse(file.key, encoding.decode(data)[:MAX_PARSED_LENGTH])
    stem = file.key.rpartition("/")[2]
    if pointers.is_index(file.key):
        # Leave out the description, which could quote a memory that is later purged.
        return (parsed or ParsedMemory(stem, None, POINTERS, ""))._replace(description=None)
    if not parsed and is_known:
        # A known memory that no longer parses is still recorded as a version.
        return ParsedMemory(stem, None, None, "")
    if parsed and parsed.folder and not project.owns(spelling.to_path(parsed.folder)):
        return None
    return parsed


def _size(db: sqlite3.Connection) -> int:
    names = ("page_count", "freelist_count", "page_size")
    pages, free, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
    return int((pages - free) * page_size)


def _shrink(db: sqlite3.Connection) -> None:
    """Delete the oldest replaced versions until the history fits in its limit."""
    total = "SELECT total(length(data)) FROM versions"
    current = db.execute(f"{total} WHERE replaced IS NULL").fetchall()
    # A store that was wiped keeps the room that it had.
    wiped = db.execute(f"{total} WHERE {_LAST_TEXT} GROUP BY replaced").fetchall()
    (largest,) = max(current + wiped)
    limit = max(MAX_BYTES, ROOM_FACTOR * largest)
    for condition in (f"NOT {_LAST_TEXT}", "true"):
        oldest = (
            f"SELECT number FROM versions WHERE replaced IS NOT NULL AND {condition}"
            f" ORDER BY replaced, number LIMIT {DROPPED_AT_ONCE}"
        )
        while _size(db) > limit:
            if not db.execute(f"DELETE FROM versions WHERE number IN ({oldest})").rowcount:
                break
