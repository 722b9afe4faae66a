"""The mirror of all projects, in which they share their word statistics.

Only `--all` builds and refreshes it. So that deleted text does not stay in it, a project's own
refresh discards it on finding a changed or deleted memory. That refresh cannot notice the loss of
text that it never saw, so `--all` flags each project whose own mirror lacks a text that this one
holds. The next read of a flagged project discards this mirror too.
"""

import os
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from typing import Any, TypeVar

from lore_hooks.memories.memory import Memory
from lore_hooks.memories.scanner import Survey
from lore_hooks.mirror import database, refresh
from lore_hooks.mirror.refresh import Update
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.state import branches, cues, projects
from lore_hooks.util import sqlite

T = TypeVar("T")
# Takes a file's path and the folder that the file names, if any, and returns its project.
Owner = Callable[[str, str | None], Project | None]


class _View(View):
    """A view that gives each memory the path and the branch of its own project."""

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


def read(asking: Project, survey: Survey, owner: Owner, reader: Callable[[View], T]) -> T:
    """Refresh the combined mirror from `survey`, and return what `reader` makes of it."""
    # A project that has cues is in the list of projects. Asking each for its id would be slow.
    ids = {known.root: known.id for known in projects.known_projects()}
    fingerprint = survey.fingerprint + b",".join(map(refresh.fingerprint_of_cues, ids.values()))
    cues_of_project = cache(cues.read)

    def owns(folder: str) -> bool:
        return owner("", folder) is not None

    def root_of(path: str, folder: str | None) -> str:
        project = owner(path, folder)
        return project.layout.root if project else ""

    def cues_of(memory_id: str, path: str, folder: str | None) -> cues.Cues | None:
        project_id = ids.get(root_of(path, folder))
        return cues_of_project(project_id).get(memory_id) if project_id else None

    def work(db: sqlite3.Connection) -> T:
        report = refresh.report_if_unchanged(db, fingerprint, owns)
        if not report:
            report = Update(db, survey, owns, cues_of, root_of=root_of).run(fingerprint)
            if not asking.read_only:
                _flag_projects(db, ids, root_of)
        for warning in report.warnings:
            asking.warn(warning)
        return reader(_View(db, asking, owner))

    if asking.read_only:
        return database.use_copy(database.combined_path(), work, asking.limits.mirror_lock_seconds)
    return database.use(database.combined_path(), work, asking.limits.mirror_lock_seconds)


def discard(project: Project) -> None:
    """Delete the combined mirror, because it may hold text that the project has lost."""
    path = database.combined_path()
    database.discard(path)
    # Windows cannot delete a file that is open, so the project's next read must try again.
    _set_flag(project.layout.root, os.path.exists(path))


def discard_if_flagged(project: Project) -> None:
    """Delete the combined mirror if it holds text that the project's own mirror never saw."""
    if os.path.exists(database.flag_path(project.layout.root)):
        discard(project)


def _flag_projects(
    db: sqlite3.Connection, ids: Mapping[str, str], root_of: Callable[[str, str | None], str]
) -> None:
    """Flag exactly those projects whose own mirror lacks a text that the combined one holds."""
    held: dict[str, set[tuple[bytes, str]]] = {}
    query = "SELECT path, digest, folder FROM files WHERE memory IS NOT NULL"
    query += " OR path IN (SELECT path FROM wordings)"
    for path, digest, folder in db.execute(query):
        held.setdefault(root_of(os.fsdecode(path), folder), set()).add((path, digest))
    for root, texts in held.items():
        _set_flag(root, root not in ids or not texts <= _listed_by_own_mirror(ids[root]))


def _listed_by_own_mirror(project_id: str) -> set[tuple[bytes, str]]:
    """Return the path and digest of each file in a project's mirror, if it can be read."""
    address = sqlite.file_uri(database.path_for_id(project_id), "ro")
    try:
        with closing(sqlite3.connect(address, timeout=0, uri=True)) as db:
            return set(db.execute("SELECT path, digest FROM files"))
    except sqlite3.Error:
        return set()


def _set_flag(root: str, is_set: bool) -> None:
    if is_set:
        database.make_file(database.flag_path(root))
    else:
        database.discard(database.flag_path(root))
