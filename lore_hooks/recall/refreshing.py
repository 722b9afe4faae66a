"""What every read does first: bring the history and the caches up to date with the files.

The mirror is imported only once there are files to read, so a hook in a repository without
memories never loads SQLite.
"""

import os
from collections.abc import Callable
from typing import TypeVar

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.history import database, recorder
from lore_hooks.memories.scanner import Survey, survey
from lore_hooks.mirror import combined, reading
from lore_hooks.mirror import database as mirror_database
from lore_hooks.mirror.refresh import Report
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.semantic import vectors
from lore_hooks.state import cues, projects

T = TypeVar("T")


def survey_stores(project: Project) -> Survey:
    """The files of all the stores, unread."""
    stores = agents.find_stores(project)
    return survey(stores, project.settings.sources_off, project.warn, shared.PREFIX)


def read(project: Project, reader: Callable[["View"], T]) -> T | None:
    """None if there is nothing to read."""
    result, _ = refresh_and_read(project, reader)
    return result


def refresh_and_read(project: Project, reader: Callable[["View"], T]) -> tuple[T | None, Report]:
    found = survey_stores(project)
    if not project.read_only:
        _record_visit(project, found)
        combined.discard_if_flagged(project)
        # Before the mirror, on which a hook may run out of time.
        _record_history(project, found)
    result = None
    if found.files:
        result, report = reading.read(project, found, reader)
    else:
        report = _drop_mirror(project, found)
    if not project.read_only:
        _follow_with_cues(project, report)
        # To a rebuilt mirror every file is added, and what has gone is not known.
        if report.added or report.changed or report.deleted or report.not_looked_at:
            prune_vectors(project, found)
    return result, report


def _record_history(project: Project, found: Survey) -> None:
    if project.settings.history_days and not database.is_up_to_date(project, found):
        recorder.record(project, found)


def _follow_with_cues(project: Project, report: Report) -> None:
    present = [place.id for place in report.added + report.changed]
    if present or report.deleted:
        cues.track_deletions(project.id, [place.id for place in report.deleted], present)


def prune_vectors(project: Project, found: Survey) -> None:
    path = vectors.path_for(project)
    if not os.path.exists(path):
        return
    digests = []
    if found.files:
        loaded, _ = reading.read(project, found, lambda view: view.load(bodies=False))
        digests = [memory.digest for memory in loaded.values()]
    if not vectors.keep_only(path, digests):
        project.warn(f"{path} cannot be changed, so it keeps the vectors of old texts")


def _record_visit(project: Project, found: Survey) -> None:
    """All that a read records about the project itself: its id, checkouts and shared store."""
    project.record_identity(has_memories=bool(found.files))
    projects.add_checkouts(project.layout, project.checkouts)
    # So that `lore doctor` can find the store again if Claude Code is pointed elsewhere.
    if found.files:
        first = found.files[0].store  # The shared store is always read first.
        if first.prefix == shared.PREFIX:
            projects.add_store(project.layout, first.folder)


def _drop_mirror(project: Project, found: Survey) -> Report:
    """The mirror goes with the last file, once it has told what went."""
    report = Report.empty()
    path = mirror_database.path_for(project)
    if os.path.exists(path):
        _, report = reading.read(project, found, lambda view: None)
    if not project.read_only:
        for cached in (path, vectors.path_for(project), *mirror_database.older_versions(project)):
            mirror_database.discard(cached)
    return report
