"""Refresh a project's mirror, and hand it to a reader."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TypeVar

from lore_hooks.agents import shared
from lore_hooks.memories.scanner import Survey
from lore_hooks.mirror import combined, database, refresh, view
from lore_hooks.mirror.refresh import Report
from lore_hooks.project import Project
from lore_hooks.state import branches, cues
from lore_hooks.util import spelling, sqlite

T = TypeVar("T")


def read(
    project: Project, survey: Survey, reader: Callable[[view.View], T], path: Path | None = None
) -> tuple[T, Report]:
    """Refresh the mirror from `survey`, and return the result of `reader` and what changed.

    `path` names the mirror for a `--memories` folder, to use in place of the project's own.
    """
    maintains_others = not path and not project.read_only

    @cache
    def owns(written: str) -> bool:
        return project.owns(spelling.to_path(written))

    fingerprint = survey.fingerprint + refresh.fingerprint_of_cues(project.id)

    def discard_copies() -> None:
        if maintains_others:
            combined.discard(project)
            database.discard(database.extended_path(project))

    def update(db: sqlite3.Connection) -> Report:
        written = cues.read(project.id)
        return refresh.Update(
            db,
            survey,
            owns,
            lambda memory_id, *_: written.get(memory_id),
            max_characters=project.limits.max_characters,
            on_text_lost=discard_copies,
        ).run(fingerprint)

    def work(db: sqlite3.Connection) -> tuple[T, Report]:
        report = refresh.report_if_unchanged(db, fingerprint, owns) or update(db)
        for warning in report.warnings:
            project.warn(warning)
        if maintains_others:
            _discard_outdated_versions(db, project)
        return reader(view.View(db, project, _branches(db, project))), report

    path = path or database.path_for(project)
    if project.read_only:
        return database.use_copy(path, work, project.limits.mirror_lock_seconds)
    return database.use(path, work, project.limits.mirror_lock_seconds)


def _branches(db: sqlite3.Connection, project: Project) -> branches.Branches:
    """Return the branch that each memory was written on, looking up those not yet known."""
    known = branches.read_branches(project.layout)
    # If the branches could not be saved, every read would search the transcripts again.
    if project.read_only or not project.layout.common_dir:
        return known
    pending = view.origins(db, known)
    if pending:
        found = shared.look_up_branches(project, pending)
        branches.add_branches(project.layout, found)
        known |= found
    return known


def _discard_outdated_versions(db: sqlite3.Connection, project: Project) -> None:
    """Delete the mirrors of older schemas that hold text which the stores have lost.

    The others are kept, because an older lore that pre-commit pins may still be using them.
    """
    for older in database.older_versions(project):
        if not _is_current(older, db):
            database.discard(older)


def _is_current(older: Path, db: sqlite3.Connection) -> bool:
    """Return whether an older mirror holds only text that `db` holds too."""
    try:
        with closing(sqlite3.connect(sqlite.file_uri(older, "ro"), timeout=0, uri=True)) as old:
            held = set(old.execute(database.LISTED_FILES))
            is_unscrubbed = old.execute("SELECT 1 FROM unscrubbed").fetchone()
    except sqlite3.Error as error:
        # A busy mirror is being refreshed by the older lore, so it is about to be current.
        return sqlite.is_busy(error)
    return not is_unscrubbed and held <= set(db.execute(database.LISTED_FILES))
