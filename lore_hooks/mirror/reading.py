"""Refresh a project's mirror, and hand it to a reader.

Mirrors of older schemas, which a copy of lore that pre-commit pins may still be using.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from lore_hooks.agents import shared
from lore_hooks.memories.scanner import Survey
from lore_hooks.mirror import combined, database, refresh, view
from lore_hooks.mirror.refresh import Report
from lore_hooks.project import Project
from lore_hooks.state import branches, cues
from lore_hooks.util import spelling, sqlite

T = TypeVar("T")


def read(project: Project, survey: Survey, reader: Callable[[view.View], T]) -> tuple[T, Report]:
    @cache
    def owns(written: str) -> bool:
        return project.owns(spelling.to_path(written))

    fingerprint = survey.fingerprint + refresh.fingerprint_of_cues(project.id)

    def discard_combined() -> None:
        if not project.read_only:
            combined.discard(project)

    def update(db: Connection) -> Report:
        written = cues.read(project.id)
        return refresh.Update(
            db,
            survey,
            owns,
            lambda memory_id, *_: written.get(memory_id),
            max_characters=project.limits.max_characters,
            on_text_lost=discard_combined,
        ).run(fingerprint)

    def work(db: Connection) -> tuple[T, Report]:
        report = refresh.report_if_unchanged(db, fingerprint, owns) or update(db)
        for warning in report.warnings:
            project.warn(warning)
        if not project.read_only:
            discard_outdated(db, project)
        return reader(view.View(db, project, _branches(db, project))), report

    path = database.path_for(project)
    if project.read_only:
        return database.use_copy(path, work, project.limits.mirror_lock_seconds)
    return database.use(path, work, project.limits.mirror_lock_seconds)


def _branches(db: Connection, project: Project) -> branches.Branches:
    known = branches.read_branches(project.layout)
    # Where the answers cannot be kept, every read would go through the transcripts again.
    if project.read_only or not project.layout.common_dir:
        return known
    pending = view.origins(db, known)
    if pending:
        found = shared.look_up_branches(project, pending)
        branches.add_branches(project.layout, found)
        known |= found
    return known


def discard_outdated(db: sqlite3.Connection, project: Project) -> None:
    """Delete those that hold text which the stores have lost. Their owner just rebuilds them."""
    for older in database.older_versions(project):
        if not _is_current(older, db):
            database.discard(older)


def _is_current(older: Path, db: sqlite3.Connection) -> bool:
    try:
        with closing(sqlite3.connect(sqlite.file_uri(older, "ro"), timeout=0, uri=True)) as old:
            held = set(old.execute(database.LISTED_FILES))
            is_unscrubbed = old.execute("SELECT 1 FROM unscrubbed").fetchone()
    except sqlite3.Error as error:
        # Its owner is refreshing it this moment.
        return sqlite.is_busy(error)
    return not is_unscrubbed and held <= set(db.execute(database.LISTED_FILES))
