"""Make the mirror agree with the files."""

import json
import sqlite3
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from lore_hooks.memories.survey import Survey
from lore_hooks.mirror.report import Report
from lore_hooks.state import cues
from lore_hooks.util import activity, files

if TYPE_CHECKING:
    from lore_hooks.mirror.update import Update


def refresh(
    db: sqlite3.Connection,
    survey: Survey,
    owns: Callable[[str], bool],
    project_id: str,
    *,
    in_hook: bool,
) -> Report:
    def update() -> "Update":
        from lore_hooks.mirror.update import Update

        written = cues.read(project_id)
        return Update(db, survey, owns, in_hook, lambda memory_id, *_: written.get(memory_id))

    return unless_unchanged(db, survey.fingerprint + fingerprint_of_cues(project_id), owns, update)


def unless_unchanged(
    db: sqlite3.Connection,
    fingerprint: bytes,
    owns: Callable[[str], bool],
    make_update: Callable[[], "Update"],
) -> Report:
    """The connection is left holding a lock, so what is read next is what this refresh saw."""
    db.execute("BEGIN")
    report = _report_if_unchanged(db, fingerprint, owns)
    if report:
        return report
    db.execute("ROLLBACK")
    db.execute("BEGIN IMMEDIATE")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    db.execute("DELETE FROM last_survey WHERE true")  # Without WHERE, an empty table costs a write.
    update = make_update()
    with activity.Indexing():
        update.run()
    if all(row.settled and not row.shortened for row in update.rows):
        folders = {row.folder: owns(row.folder) for row in update.rows if row.folder}
        values = [fingerprint, json.dumps(folders), json.dumps(update.report.warnings)]
        db.execute("INSERT INTO last_survey VALUES (?, ?, ?)", values)
    db.execute("COMMIT")
    return update.report


def fingerprint_of_cues(project_id: str) -> bytes:
    """Of the bytes, since parsing them at every read would be slow."""
    try:
        data = files.read_if_present(cues.path_for(project_id), files.ANY_SIZE)
    except OSError:
        return b""
    if data is None:
        return b""
    return b" %d %d" % (len(data), zlib.crc32(data))


def _report_if_unchanged(
    db: sqlite3.Connection, fingerprint: bytes, owns: Callable[[str], bool]
) -> Report | None:
    query = "SELECT folders, warnings FROM last_survey WHERE fingerprint = ?"
    last = db.execute(query, [fingerprint]).fetchone()
    if not last:
        return None
    folders, warnings = last
    for folder, was_ours in json.loads(folders).items():
        if owns(folder) != was_ours:
            return None
    return Report.empty()._replace(warnings=json.loads(warnings))
