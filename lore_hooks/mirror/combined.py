"""One further mirror that holds every project, so that they share their word statistics."""

import os
import sqlite3
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from lore_hooks.memories.memory import Memory
from lore_hooks.memories.scanner import Survey
from lore_hooks.mirror import database, refresh
from lore_hooks.mirror.refresh import Update
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.state import branches, cues, projects

T = TypeVar("T")
# Given a file's path and the folder that it names, if any: the project that lists it.
Owner = Callable[[str, str | None], Project | None]


def read(asking: Project, survey: Survey, owner: Owner, reader: Callable[[View], T]) -> T:
    # A project that has cues is in the list, and asking each project for its id would be slow.
    ids = {known.root: known.id for known in projects.known_projects()}
    fingerprint = survey.fingerprint + b",".join(map(refresh.fingerprint_of_cues, ids.values()))
    cues_of_project = cache(cues.read)

    def owns(folder: str) -> bool:
        return owner("", folder) is not None

    def root_of(path: str, folder: str | None) -> str:
        project = owner(path, folder)
        if not project:
            return ""
        return project.layout.root

    def cues_of(memory_id: str, path: str, folder: str | None) -> cues.Cues | None:
        project_id = ids.get(root_of(path, folder))
        if not project_id:
            return None
        return cues_of_project(project_id).get(memory_id)

    def work(db: sqlite3.Connection) -> T:
        def update() -> "Update":
            return Update(db, survey, owns, None, cues_of, root_of)

        for warning in refresh.unless_unchanged(db, fingerprint, owns, update).warnings:
            asking.warn(warning)
        return reader(_View(db, asking, owner))

    if asking.read_only:
        return database.use_copy(database.combined_path(), work, asking.limits.mirror_lock_seconds)
    return database.use(database.combined_path(), work, asking.limits.mirror_lock_seconds)


class _View(View):
    """Gives each memory its own project's path and branch."""

    def __init__(self, db: sqlite3.Connection, asking: Project, owner: Owner) -> None:
        super().__init__(db, asking, {})
        self._owner = owner
        self._branches_of = cache(branches.read_branches)
        self._folders = dict(db.execute("SELECT memory, folder FROM files WHERE folder NOT NULL"))

    def _memory(self, row: tuple[Any, ...]) -> Memory:
        memory = super()._memory(row)
        rowid, path, branch_key = row[0], row[7], row[11]
        project = self._owner(os.fsdecode(path), self._folders.get(rowid))
        assert project
        branch = memory.branch or branches.branch_of(self._branches_of(project.layout), branch_key)
        return memory._replace(project_path=project.layout.root, branch=branch)
