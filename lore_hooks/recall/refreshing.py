"""What every read does first: bring the history and the caches up to date with the files."""

import os
from collections.abc import Callable
from typing import TypeVar

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.history import database, recorder
from lore_hooks.memories import scanner
from lore_hooks.memories.scanner import Survey
from lore_hooks.memories.store import Store
from lore_hooks.mirror import combined, reading
from lore_hooks.mirror import database as mirror_database
from lore_hooks.mirror.refresh import Report
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.semantic import vectors
from lore_hooks.state import cues, projects

T = TypeVar("T")


def survey_stores(project: Project) -> Survey:
    """List the files of all the project's stores, without reading them."""
    return _survey(project, agents.find_stores(project))


def read(project: Project, reader: Callable[[View], T]) -> T | None:
    """Refresh, and return the result of `reader`, or None if the stores have no files."""
    result, _ = refresh_and_read(project, reader)
    return result


def refresh_and_read(project: Project, reader: Callable[[View], T]) -> tuple[T | None, Report]:
    """Do what `read` does, and also return what the refresh found."""
    survey = survey_stores(project)
    if not project.memory_folder:
        return _read_own(project, survey, reader)
    # A `--memories` folder stays out of the project's own mirror and history, which would
    # otherwise gain and lose its files with every other read.
    path = mirror_database.path_for(project)
    if not project.memory_folder.is_alone:
        own = _survey(project, agents.find_own_stores(project))
        if own.fingerprint == survey.fingerprint:
            return _read_own(project, own, reader)
        # This deletes the extended mirror if it may hold text that the own stores have lost.
        _read_own(project, own, lambda view: None)
        own_path, path = path, mirror_database.extended_path(project)
        mirror_database.start_from(own_path, path, project.limits.mirror_lock_seconds)
    return reading.read(project, survey, reader, path)


def count_memories(project: Project, stores: list[Store]) -> int:
    """Return how many memories some of a project's stores hold. It must be open read-only."""
    survey = _survey(project, stores)
    if not survey.files:
        return 0
    loaded, _ = reading.read(project, survey, lambda view: view.load(bodies=False))
    return sum(not memory.is_section for memory in loaded.values())


def _survey(project: Project, stores: list[Store]) -> Survey:
    is_alone = project.memory_folder and project.memory_folder.is_alone
    essential_prefix = stores[0].prefix if is_alone else shared.PREFIX
    return scanner.survey(stores, project.settings.sources_off, project.warn, essential_prefix)


def _read_own(
    project: Project, survey: Survey, reader: Callable[[View], T]
) -> tuple[T | None, Report]:
    if not project.read_only:
        _record_visit(project, survey)
        combined.discard_if_flagged(project)
        # The history goes first, because a hook may run out of time on the mirror.
        _record_history(project, survey)
    result = None
    if survey.files:
        result, report = reading.read(project, survey, reader)
    else:
        report = _drop_mirror(project, survey)
    if not project.read_only:
        _update_cues(project, report)
        # Added files count too: a rebuilt mirror reports only those, and cannot tell what is gone.
        if report.added or report.changed or report.deleted or report.not_looked_at:
            prune_vectors(project, survey)
    return result, report


def prune_vectors(project: Project, survey: Survey) -> None:
    """Delete the vectors of every text that the project's stores no longer hold."""
    path = vectors.path_for(project)
    if not os.path.exists(path):
        return
    digests = []
    if survey.files:
        loaded, _ = reading.read(project, survey, lambda view: view.load(bodies=False))
        digests = [memory.digest for memory in loaded.values()]
    if not vectors.keep_only(path, digests):
        project.warn(f"{path} cannot be changed, so it keeps the vectors of old texts")


def _record_history(project: Project, survey: Survey) -> None:
    if project.settings.history_days and not database.is_up_to_date(project, survey):
        recorder.record(project, survey)


def _update_cues(project: Project, report: Report) -> None:
    """Record, for the expiry of cues, which memories were deleted and which are present."""
    present = [place.id for place in report.added + report.changed]
    if present or report.deleted:
        cues.track_deletions(project.id, [place.id for place in report.deleted], present)


def _record_visit(project: Project, survey: Survey) -> None:
    """Record the project's id, its checkouts and its shared store."""
    project.record_identity(has_memories=bool(survey.files))
    projects.add_checkouts(project.layout, project.checkouts)
    # With this, `lore doctor` can find the store again if Claude Code is pointed elsewhere.
    if survey.files:
        first = survey.files[0].store  # The shared store is always read first.
        if first.prefix == shared.PREFIX:
            projects.add_store(project.layout, first.folder)


def _drop_mirror(project: Project, survey: Survey) -> Report:
    """Delete the caches of a project that has no files left, and return what was lost."""
    report = Report.empty()
    path = mirror_database.path_for(project)
    if os.path.exists(path):
        _, report = reading.read(project, survey, lambda view: None)
    if not project.read_only:
        for cached in (path, vectors.path_for(project), *mirror_database.older_versions(project)):
            mirror_database.discard(cached)
    return report
