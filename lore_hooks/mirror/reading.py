"""Refresh a project's mirror, and hand it to a reader."""

from collections.abc import Callable
from functools import cache
from sqlite3 import Connection
from typing import TypeVar

from lore_hooks.agents import shared
from lore_hooks.memories.survey import Survey
from lore_hooks.mirror import database, location, older, view
from lore_hooks.mirror.refresh import refresh
from lore_hooks.mirror.report import Report
from lore_hooks.project import Project
from lore_hooks.state import branches
from lore_hooks.util import spelling

T = TypeVar("T")


def read(project: Project, survey: Survey, reader: Callable[[view.View], T]) -> tuple[T, Report]:
    @cache
    def owns(written: str) -> bool:
        return project.owns(spelling.to_path(written))

    def work(db: Connection) -> tuple[T, Report]:
        report = refresh(db, survey, owns, project.id, in_hook=project.in_hook)
        for warning in report.warnings:
            project.warn(warning)
        if not project.read_only:
            older.discard_outdated(db, project)
        return reader(view.View(db, project, _branches(db, project))), report

    path = location.path_for(project)
    if project.read_only:
        return database.use_copy(path, work)
    return database.use(path, work, in_hook=project.in_hook)


def _branches(db: Connection, project: Project) -> branches.Branches:
    known = branches.read(project.layout)
    # Where the answers cannot be kept, every read would go through the transcripts again.
    if project.read_only or not project.layout.common_dir:
        return known
    pending = view.origins(db, known)
    if pending:
        found = shared.look_up_branches(project, pending)
        branches.add(project.layout, found)
        known |= found
    return known
