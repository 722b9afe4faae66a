"""Make a mirror agree with the files of the stores, reading only those that may have changed."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable
from typing import NamedTuple

from lore_hooks.memories import parser, pointers
from lore_hooks.memories.scanner import File, Place, Survey
from lore_hooks.memories.store import ParsedMemory
from lore_hooks.mirror import indexer
from lore_hooks.state import cues
from lore_hooks.util import encoding, files, text

_LINKED_SOURCE = "linked"

# A name, a description, a type and a content.
_Text = tuple[str, str | None, str | None, str]

# Work is committed this often, so a hook that runs out of time leaves progress behind.
BATCH_SECONDS = 0.2


class Report(NamedTuple):
    """The differences that a refresh found in the memories and in each store's `MEMORY.md`.

    A new or rebuilt mirror reports every file as added.
    """

    added: list[Place]
    changed: list[Place]
    deleted: list[Place]
    # Out of the mirror, but not known to be gone: its store is switched off, untrusted,
    # unreadable or no longer the one in use, or the file itself cannot be read.
    not_looked_at: list[Place]
    # One for each file that cannot be read.
    warnings: list[str]

    @classmethod
    def empty(cls) -> "Report":
        return cls([], [], [], [], [])


class _Row(NamedTuple):
    """A row of the table `files`, without the path."""

    id: str
    store_folder: bytes
    stamp: str
    digest: str = ""
    # Whether the file was old enough when it was read for its stamp to be relied on.
    settled: bool = False
    # Whether a hook has read only its start.
    shortened: bool = False
    # Why it cannot be read.
    problem: str | None = None
    # For a store that all projects share: where the work was done.
    folder: str | None = None
    # Files with the same value are one memory. None if the file is no memory.
    duplicate_key: str | None = None
    # The rowid in `memories`, if it is listed.
    memory: int | None = None


class _ListedTexts:
    """The texts listed so far, for finding linked memories that only repeat one of them.

    The texts are loaded on the first question, which a project without links never asks.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._unloaded: list[int] = []
        self._texts: set[_Text] = set()

    def add(self, rowid: int) -> None:
        self._unloaded.append(rowid)

    def has(self, parsed: ParsedMemory | None, rowid: int | None) -> bool:
        """Return whether the text of `parsed`, or else of the memory `rowid`, is listed."""
        while self._unloaded:
            self._texts.add(self._load(self._unloaded.pop()))
        if parsed:
            return (parsed.name, parsed.description, parsed.type, parsed.content) in self._texts
        return rowid is not None and self._load(rowid) in self._texts

    def _load(self, rowid: int) -> _Text:
        query = "SELECT name, description, type, content FROM memories WHERE rowid = ?"
        found: _Text = self._db.execute(query, [rowid]).fetchone()
        return found


class Update:
    """One pass over the files, which changes the mirror where it differs from them."""

    def __init__(
        self,
        db: sqlite3.Connection,
        survey: Survey,
        owns: Callable[[str], bool],
        cues_of: indexer.CuesOf,
        *,
        max_characters: int | None = None,
        root_of: Callable[[str, str | None], str] = lambda path, folder: "",
        on_text_lost: Callable[[], None] = lambda: None,
    ) -> None:
        """Prepare the pass.

        owns: whether work done in a folder belongs in this mirror.
        root_of: the root of a file's project, for a mirror that holds several projects.
        on_text_lost: called when text has been changed or deleted, or when the mirror is new
            and so cannot tell.
        """
        self._report = Report.empty()
        self._rows: list[_Row] = []
        self._db = db
        self._survey = survey
        self._owns = owns
        self._cues_of = cues_of
        self._max_characters = max_characters
        self._root_of = root_of
        self._on_text_lost = on_text_lost
        self._listed_keys: set[tuple[str, str | None]] = set()
        self._texts = _ListedTexts(db)
        self._batch_started = time.monotonic()

    def run(self, fingerprint: bytes) -> Report:
        """Update the mirror, and return what differed.

        The connection keeps its lock afterwards, so the caller reads what this pass saw.
        """
        self._db.execute("BEGIN IMMEDIATE")
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        # Without WHERE, deleting from an empty table costs a write.
        self._db.execute("DELETE FROM last_survey WHERE true")
        self._update_files()
        indexer.update_tasks(self._db, self._cues_of, self.pause)
        # Unlike the report, this also knows what an interrupted pass removed.
        has_lost_text = indexer.needs_scrub(self._db)
        if has_lost_text:
            self._on_text_lost()
        indexer.measure_outdated(self._db, self.pause)
        indexer.scrub(self._db, self.pause)
        if all(row.settled and not row.shortened for row in self._rows):
            folders = {row.folder: self._owns(row.folder) for row in self._rows if row.folder}
            values = [fingerprint, json.dumps(folders), json.dumps(self._report.warnings)]
            self._db.execute("INSERT INTO last_survey VALUES (?, ?, ?)", values)
        self._db.execute("COMMIT")
        if has_lost_text:
            # Even with secure_delete, a row that SQLite moved can leave a copy in its old page.
            self._db.execute("VACUUM")
        return self._report

    def pause(self) -> None:
        """Commit the work so far, if the batch has taken long enough."""
        if time.monotonic() - self._batch_started > BATCH_SECONDS:
            self._db.execute("COMMIT")
            self._db.execute("BEGIN")
            self._batch_started = time.monotonic()

    def _update_files(self) -> None:
        rows = self._db.execute("SELECT * FROM files")
        known = {os.fsdecode(path): _Row._make(values) for path, *values in rows}
        if not known:
            self._on_text_lost()
        present = {file.path for file in self._survey.files}
        for path in sorted(known.keys() - present):
            self._drop(path, known[path])
            self.pause()
        for file in self._survey.files:
            self._update_file(file, known.get(file.path))
            self.pause()

    def _drop(self, path: str, before: _Row) -> None:
        self._db.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
        indexer.remove(self._db, before.memory)
        indexer.remove_wordings(self._db, path)
        if _is_reported(before):
            self._report_missing(Place(before.id, os.fsdecode(before.store_folder), path))

    def _report_missing(self, place: Place) -> None:
        if self._survey.was_deleted(place):
            self._report.deleted.append(place)
        else:
            self._report.not_looked_at.append(place)

    def _key(self, file: File, row: _Row) -> tuple[str, str | None]:
        return self._root_of(file.path, row.folder), row.duplicate_key

    def _is_wanted(self, file: File, row: _Row) -> bool:
        """Return whether the file is a memory of this mirror, and the first of its duplicates."""
        if not row.duplicate_key or self._key(file, row) in self._listed_keys:
            return False
        return not row.folder or self._owns(row.folder)

    def _update_file(self, file: File, before: _Row | None) -> None:
        """Bring one file's row and memory up to date, and report how it differed."""
        row, parsed = self._examine(file, before)
        if row.memory is None and not parsed and self._is_wanted(file, row):
            # The file is unchanged, but its duplicate is gone or its folder is now the project's.
            row, parsed = self._examine(file, None)
        is_wanted = self._is_wanted(file, row)
        if is_wanted and file.store.source == _LINKED_SOURCE:
            is_wanted = not self._texts.has(parsed, row.memory)
        if is_wanted:
            self._listed_keys.add(self._key(file, row))
        stays_indexed = is_wanted and row.memory is not None
        if before and not stays_indexed:
            indexer.remove(self._db, before.memory)
            row = row._replace(memory=None)
        if is_wanted and parsed:
            row = row._replace(memory=indexer.add(self._db, file, parsed, row.digest))
        if row.memory is not None:
            self._texts.add(row.memory)
        if row != before:
            save = f"REPLACE INTO files VALUES (?{', ?' * len(row)})"
            self._db.execute(save, [os.fsencode(file.path), *row])
            self._report_difference(Place.of(file), before, row)
        if row.problem:
            self._report.warnings.append(f"skipped {file.path}: {row.problem}")
        self._rows.append(row)

    def _examine(self, file: File, before: _Row | None) -> tuple[_Row, ParsedMemory | None]:
        """Return the file's row, and its memory if it was parsed. Store an index's wordings."""
        row, source = _read(file, before, self._max_characters)
        parsed = None
        if source is not None:
            try:
                row, parsed = _parse(file, row, source)
                indexer.update_wordings(self._db, file, source)
            except ValueError as error:
                row = row._replace(problem=str(error))
        if row.problem:
            indexer.remove_wordings(self._db, file.path)
        return row, parsed

    def _report_difference(self, place: Place, before: _Row | None, row: _Row) -> None:
        if not before or not _is_reported(before):
            if _is_reported(row):
                self._report.added.append(place)
        elif not _is_reported(row):
            self._report_missing(place)
        elif row.digest != before.digest:
            self._report.changed.append(place)


def fingerprint_of_cues(project_id: str) -> bytes:
    """Return a checksum of the project's cues file, which is too slow to parse at every read."""
    try:
        data = files.read_if_present(cues.path_for(project_id), files.ANY_SIZE)
    except OSError:
        return b""
    if data is None:
        return b""
    return b" %d %d" % (len(data), zlib.crc32(data))


def report_if_unchanged(
    db: sqlite3.Connection, fingerprint: bytes, owns: Callable[[str], bool]
) -> Report | None:
    """Return the last refresh's warnings as a report, or None if the mirror needs an `Update`.

    After a report, the connection keeps its read lock, so the caller reads what was checked.
    """
    db.execute("BEGIN")
    query = "SELECT folders, warnings FROM last_survey WHERE fingerprint = ?"
    if last := db.execute(query, [fingerprint]).fetchone():
        folders, warnings = map(json.loads, last)
        if all(owns(folder) == was_ours for folder, was_ours in folders.items()):
            return Report.empty()._replace(warnings=warnings)
    db.execute("ROLLBACK")
    return None


def _read(file: File, before: _Row | None, max_characters: int | None) -> tuple[_Row, str | None]:
    """Return the file's row as it is now, and its text if that has to be parsed."""
    # The prefix and the key's length stand for the id, which can change while the file does not.
    stamp = f"{file.stamp} {file.store.prefix!a} {len(file.key)}"
    if before and before.shortened and max_characters is None:
        before = None
    if before and before.stamp == stamp and before.settled:
        return before, None
    row = _Row(file.id, bytes(file.store.folder), stamp)
    settled = file.is_settled
    try:
        data = files.read(file.path)
    except OSError as error:
        return row._replace(problem=error.strerror), None
    digest = text.digest(data)
    if before and before.stamp == stamp and before.digest == digest:
        return before._replace(settled=settled), None
    row = row._replace(digest=digest, settled=settled)
    try:
        source = encoding.decode(data)
    except ValueError as error:
        return row._replace(problem=str(error)), None
    if max_characters is not None and len(source) > max_characters:
        return row._replace(shortened=True), _shorten(source, max_characters)
    return row, source


def _parse(file: File, row: _Row, source: str) -> tuple[_Row, ParsedMemory | None]:
    parse = file.store.parser or parser.parse
    parsed = parse(file.key, source)
    if parsed is None:
        return row, None
    duplicate_key = (
        f"{file.store.source} {parsed.duplicate_key}" if parsed.duplicate_key else file.id
    )
    return row._replace(folder=parsed.folder, duplicate_key=duplicate_key), parser.described(parsed)


def _shorten(source: str, max_characters: int) -> str:
    """Return the start of a text, cut between words because half a secret cannot be masked."""
    start = source[:max_characters]
    last_gap = max(start.rfind(" "), start.rfind("\n"), 0)
    return start[:last_gap]


def _is_reported(row: _Row) -> bool:
    """Return whether changes to this file belong in the report.

    An index that holds only pointers is not a memory, but its changes matter all the same.
    """
    is_index = pointers.is_index(row.id.partition(":")[2])
    return row.memory is not None or (is_index and not row.problem and not row.duplicate_key)
