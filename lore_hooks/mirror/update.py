"""Go through the files one by one, and change the mirror where they differ from it."""

import os
import sqlite3
import time
from collections.abc import Callable

from lore_hooks.memories import pointers
from lore_hooks.memories.scanner import File
from lore_hooks.memories.survey import Place, Survey
from lore_hooks.mirror import copies, indexer, lengths, tasks
from lore_hooks.mirror.examine import Row, examine
from lore_hooks.mirror.report import Report

# Work is committed this often, so a hook that runs out of time leaves progress behind.
BATCH_SECONDS = 0.2

_SAVE_ROW = f"REPLACE INTO files VALUES (?{', ?' * len(Row._fields)})"


class Update:
    def __init__(
        self,
        db: sqlite3.Connection,
        survey: Survey,
        owns: Callable[[str], bool],
        in_hook: bool,
        cues_of: tasks.CuesOf,
        root_of: Callable[[str, str | None], str] = lambda path, folder: "",
    ) -> None:
        """`root_of` tells the projects apart, in a mirror that holds several."""
        self.report = Report.empty()
        self.rows: list[Row] = []
        self._db = db
        self._survey = survey
        self._owns = owns
        self._in_hook = in_hook
        self._cues_of = cues_of
        self._root_of = root_of
        self._listed_keys: set[tuple[str, str | None]] = set()
        self._texts = copies.ListedTexts(db)
        self._batch_started = time.monotonic()

    def run(self) -> None:
        known = {}
        for path, *values in self._db.execute("SELECT * FROM files"):
            known[os.fsdecode(path)] = Row._make(values)
        present = {file.path for file in self._survey.files}
        for path in sorted(known.keys() - present):
            self._drop(path, known[path])
            self.pause()
        for file in self._survey.files:
            self._take(file, known.get(file.path))
            self.pause()
        tasks.update(self._db, self._cues_of, self.pause)
        lengths.measure_outdated(self._db, self.pause)
        indexer.scrub(self._db, self.pause)

    def pause(self) -> None:
        """Commit, if a batch is due."""
        if time.monotonic() - self._batch_started > BATCH_SECONDS:
            self._db.execute("COMMIT")
            self._db.execute("BEGIN")
            self._batch_started = time.monotonic()

    def _drop(self, path: str, before: Row) -> None:
        self._db.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
        indexer.remove(self._db, before.memory)
        if _is_reported(before):
            self._report_missing(Place(before.id, os.fsdecode(before.store_folder), path))

    def _report_missing(self, place: Place) -> None:
        if self._survey.was_deleted(place):
            self.report.deleted.append(place)
        else:
            self.report.not_looked_at.append(place)

    def _key(self, file: File, row: Row) -> tuple[str, str | None]:
        return self._root_of(file.path, row.folder), row.duplicate_key

    def _is_wanted(self, file: File, row: Row) -> bool:
        """Whether the file is a memory of this project, and the first of its duplicates."""
        if not row.duplicate_key or self._key(file, row) in self._listed_keys:
            return False
        return not row.folder or self._owns(row.folder)

    def _take(self, file: File, before: Row | None) -> None:
        row, note = examine(file, before, in_hook=self._in_hook)
        if row.memory is None and not note and self._is_wanted(file, row):
            # Unchanged, but its duplicate is gone or its folder has turned out to be ours.
            row, note = examine(file, None, in_hook=self._in_hook)
        is_wanted = self._is_wanted(file, row)
        if is_wanted and file.store.source == copies.SOURCE:
            is_wanted = not self._texts.has(note, row.memory)
        if is_wanted:
            self._listed_keys.add(self._key(file, row))
        stays_indexed = is_wanted and row.memory is not None
        if before and not stays_indexed:
            indexer.remove(self._db, before.memory)
            row = row._replace(memory=None)
        if is_wanted and note:
            row = row._replace(memory=indexer.add(self._db, file, note, row.digest))
        if row.memory is not None:
            self._texts.add(row.memory)
        if row != before:
            self._db.execute(_SAVE_ROW, [os.fsencode(file.path), *row])
            self._report_difference(Place.of(file), before, row)
        if row.problem:
            self.report.warnings.append(f"skipped {file.path}: {row.problem}")
        self.rows.append(row)

    def _report_difference(self, place: Place, before: Row | None, row: Row) -> None:
        if not before or not _is_reported(before):
            if _is_reported(row):
                self.report.added.append(place)
        elif not _is_reported(row):
            self._report_missing(place)
        elif row.digest != before.digest:
            self.report.changed.append(place)


def _is_reported(row: Row) -> bool:
    """An index that holds only pointers is no memory, but a change to it matters all the same."""
    is_index = pointers.is_index(row.id.partition(":")[2])
    return row.memory is not None or (is_index and not row.problem and not row.duplicate_key)
