"""Every project on this machine, and its stores. Nothing here writes.

Read every project at once. It is for a person: no hook or MCP tool comes here.
"""

import marshal
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.agents.agent import StoreLocation
from lore_hooks.git.layout import Layout, find_layout
from lore_hooks.memories.memory import Memory, rfc3339
from lore_hooks.memories.scanner import Survey, survey
from lore_hooks.memories.store import Store
from lore_hooks.mirror import combined, database
from lore_hooks.mirror.view import View
from lore_hooks.project import MAX_PATH_LENGTH, Project
from lore_hooks.recall import hits
from lore_hooks.state import projects as state_projects
from lore_hooks.state import settings
from lore_hooks.util import dirs, spelling
from lore_hooks.util.errors import LoreError, explain

# Its memories are other projects' memories, which would be listed twice.
LEFT_OUT = "linked"


T = TypeVar("T")


def _is_path(folder: str) -> bool:
    return os.path.isabs(folder) and "\0" not in folder and len(folder) <= MAX_PATH_LENGTH


def store_locations(project: Project, *, read_notes: bool) -> Iterator[tuple[str, StoreLocation]]:
    """Each with its source."""
    # What this repository turns off says nothing about the others.
    off = [*settings.load(None).sources_off, LEFT_OUT]
    if not read_notes:
        off.append(shared.MIXED_SOURCE)
    for agent in agents.ALL:
        if agent.source and agent.source not in off:
            for location in agent.all_stores(project):
                if location.folder and not _is_path(location.folder):
                    location = location._replace(folder=None)
                yield agent.source, location


def known_project_roots(project: Project) -> list[str]:
    """Folders whose stores no agent may name: in the working tree, or moved by a setting."""
    folders = [known.root for known in state_projects.known_projects()] + shared.folders_worked_in(
        project
    )
    folders.append(project.layout.root)
    return [folder for folder in folders if _is_path(folder) and os.path.isdir(folder)]


def _alone(folder: str) -> Layout:
    return Layout(folder, folder, folder, "a folder that is gone or not known")


class AllProjects:
    """The projects by root, and the project that each folder counts towards."""

    def __init__(self, asking: Project) -> None:
        self._asking = asking
        # None for a project whose settings cannot be read, and which is left out.
        self._by_root: dict[str, Project | None] = {}
        self._by_folder: dict[str, Project | None] = {}
        self._locations = list(store_locations(asking, read_notes=True))
        folders = [one.folder for _, one in self._locations if one.folder] + known_project_roots(
            asking
        )
        # Those that exist go first, because a folder that is gone may have been their worktree.
        for folder in sorted(set(folders), key=lambda one: (not os.path.isdir(one), one)):
            self.project_at(folder)

    @property
    def projects(self) -> list[Project]:
        return [project for project in self._by_root.values() if project]

    def project_at(self, folder: str) -> Project | None:
        if folder not in self._by_folder and _is_path(folder):
            self._by_folder[folder] = self._open(self._layout(folder))
        return self._by_folder.get(folder)

    def _layout(self, folder: str) -> Layout:
        layout = find_layout(spelling.canonical(folder))
        if os.path.isdir(folder):
            return layout
        # A dotfiles repository would take in every project that was deleted from the home folder.
        if layout.has_git and not dirs.is_inside(os.path.realpath(dirs.home()), layout.top):
            return layout
        for project in self.projects:
            if project.is_checkout(layout.start) and project.owns(folder):
                return project.layout
        return _alone(layout.start)

    def _open(self, layout: Layout) -> Project | None:
        root = layout.root
        if root not in self._by_root:
            self._by_root[root] = None
            if layout.start != root:
                layout = find_layout(root)
            try:
                self._by_root[root] = Project(layout, read_only=True)
            except (LoreError, OSError) as error:
                self._asking.warn(f"left out {root}: {explain(error)}")
        return self._by_root[root]

    def surveys(self) -> Iterator[tuple[Project, Survey]]:
        """The files of each project, but for those in the store that all projects share."""
        stores = {project: self._own_stores(project) for project in self.projects}
        read = {store.folder for found in stores.values() for store in found}
        for source, location in self._locations:
            if source == shared.MIXED_SOURCE or location.store in read:
                continue
            read.add(location.store)
            project = self._project_of(location)
            if project and source not in project.settings.sources_off:
                found = stores.setdefault(project, [])
                found += shared.stores_at(project, source, location.store)
        for project, found in stores.items():
            yield project, survey(found, [], project.warn, "")
            for warning in project.warnings:
                self._asking.warn(f"{project.root}: {warning}")

    def _project_of(self, location: StoreLocation) -> Project | None:
        if location.folder:
            return self.project_at(location.folder)
        return self._open(_alone(str(location.store)))

    def _own_stores(self, project: Project) -> list[Store]:
        return agents.find_stores(project, skip=[LEFT_OUT, shared.MIXED_SOURCE])

    def mixed_survey(self) -> Survey:
        stores = []
        if any(source == shared.MIXED_SOURCE for source, _ in self._locations):
            stores = shared.mixed_stores(self._asking)
        return survey(stores, [], self._asking.warn, "")


class ProjectSummary(NamedTuple):
    # The store's own path, if its folder cannot be worked out.
    root: str
    memories: int
    modified: float
    sources: list[str]
    exists: bool

    def record(self) -> dict[str, object]:
        """The public JSON form."""
        return {
            "project_path": self.root,
            "memories": self.memories,
            "updated_at": rfc3339(self.modified),
            "sources": self.sources,
            "exists": self.exists,
        }


def roots(project: Project) -> list[str]:
    """The existing projects that an agent or lore has worked in. Some may have no memories.

    It reads no memory, so it misses a project that only Codex's summaries name.
    """
    folders = set(known_project_roots(project))
    for _, location in store_locations(project, read_notes=False):
        if location.folder and os.path.isdir(location.folder):
            folders.add(location.folder)
    return sorted({find_layout(spelling.canonical(folder)).root for folder in folders})


def projects(project: Project) -> list[ProjectSummary]:
    """Those that have memories, the latest changed first."""
    by_root: dict[str, list[Memory]] = {}
    for memory in memories(project, bodies=False):
        by_root.setdefault(memory.project_path, []).append(memory)
    found = []
    for root, own in by_root.items():
        modified = max(memory.modified for memory in own)
        sources = list(dict.fromkeys(memory.source_tool for memory in own))
        found.append(ProjectSummary(root, len(own), modified, sources, os.path.isdir(root)))
    return sorted(found, key=lambda one: -one.modified)


def memories(
    project: Project, kind: str | None = None, source: str | None = None, *, bodies: bool = True
) -> list[Memory]:
    """Sorted by project, source and name."""
    found = _read(project, lambda view: view.load(view.select(kind, source), bodies=bodies))
    return sorted((found or {}).values(), key=_order)


def _order(memory: Memory) -> tuple[str, int, str, str]:
    source = agents.SOURCES.index(memory.source_tool)
    return memory.project_path, source, memory.name.casefold(), memory.id


def search(
    project: Project,
    query: str,
    limit: int,
    kind: str | None = None,
    source: str | None = None,
    *,
    words_only: bool = False,
) -> hits.SearchResult:
    """The best hits of one ranking, and how many there are in all."""
    request = hits.Request(query, slice(limit), kind, source, words_only, everywhere=True)
    found = _read(project, lambda view: hits.by_words(project, view, request))
    if not found:
        return hits.SearchResult([], 0)
    return hits.finish(project, found, request)


def _read(asking: Project, reader: Callable[["View"], T]) -> T | None:
    known = AllProjects(asking)
    by_path: dict[str, Project] = {}
    files = []
    fingerprints = []
    for project, found in known.surveys():
        # Two projects may have one store. Its memories are listed under the first.
        own = [file for file in found.files if file.path not in by_path]
        by_path |= {file.path: project for file in own}
        files += own
        if own:
            fingerprints.append((project.layout.root, found.fingerprint))
    mixed = known.mixed_survey()
    files += [file for file in mixed.files if file.path not in by_path]
    if not files:
        if not asking.read_only:
            database.discard(database.combined_path())
        return None

    def owner(path: str, folder: str | None) -> Project | None:
        if not folder:
            return by_path.get(path)
        project = known.project_at(spelling.to_path(folder))
        if not project or shared.MIXED_SOURCE in project.settings.sources_off:
            return None
        return project

    whole = Survey(files, [], [], marshal.dumps([fingerprints, mixed.fingerprint], 2))
    return combined.read(asking, whole, owner, reader)
