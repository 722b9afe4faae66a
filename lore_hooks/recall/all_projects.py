"""Find every project on this machine, and read all their memories at once.

This is for a person: no hook or MCP tool uses it. It writes only to lore's cache.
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

# This source is left out, because its memories are other projects' and would be listed twice.
_LINKED_SOURCE = "linked"

T = TypeVar("T")


class AllProjects:
    """The projects by root, and the project that each folder counts towards."""

    def __init__(self, asking: Project) -> None:
        self._asking = asking
        # None for a project whose settings cannot be read, and which is left out.
        self._by_root: dict[str, Project | None] = {}
        self._by_folder: dict[str, Project | None] = {}
        self._locations = list(_store_locations(asking, read_memories=True))
        folders = [one.folder for _, one in self._locations if one.folder]
        folders += _known_project_roots(asking)
        # Those that exist go first, because a folder that is gone may have been their worktree.
        for folder in sorted(set(folders), key=lambda one: (not os.path.isdir(one), one)):
            self.project_at(folder)

    @property
    def projects(self) -> list[Project]:
        return [project for project in self._by_root.values() if project]

    def project_at(self, folder: str) -> Project | None:
        """Return the project that a folder counts towards, or None if it is left out."""
        if folder not in self._by_folder and _is_valid_path(folder):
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
        return _layout_without_repository(layout.start)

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
        """Yield each project and its files, except those in the store that all projects share."""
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
        return self._open(_layout_without_repository(str(location.store)))

    def _own_stores(self, project: Project) -> list[Store]:
        return agents.find_stores(project, skip=[_LINKED_SOURCE, shared.MIXED_SOURCE])

    def mixed_survey(self) -> Survey:
        """Return the files of the store that all projects share."""
        is_in_use = any(source == shared.MIXED_SOURCE for source, _ in self._locations)
        stores = shared.mixed_stores(self._asking) if is_in_use else []
        return survey(stores, [], self._asking.warn, "")


class ProjectSummary(NamedTuple):
    """One line of `lore projects`."""

    # The store's own path, if its folder cannot be worked out.
    root: str
    memories: int
    modified: float
    sources: list[str]
    exists: bool

    def record(self) -> dict[str, object]:
        """Return the public JSON form."""
        return {
            "project_path": self.root,
            "memories": self.memories,
            "updated_at": rfc3339(self.modified),
            "sources": self.sources,
            "exists": self.exists,
        }


def roots(project: Project) -> list[str]:
    """Return the roots of the existing projects that an agent or lore has worked in.

    Some may have no memories. No memory is read, so a project that only Codex's summaries name is
    missed.
    """
    folders = set(_known_project_roots(project))
    for _, location in _store_locations(project, read_memories=False):
        if location.folder and os.path.isdir(location.folder):
            folders.add(location.folder)
    return sorted({find_layout(spelling.canonical(folder)).root for folder in folders})


def projects(project: Project) -> list[ProjectSummary]:
    """Return the projects that have memories, the most recently changed first."""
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
    """Return the memories of all projects, sorted by project, source and name."""
    found = _read(project, lambda view: view.load(view.select(kind, source), bodies=bodies))
    return sorted((one for one in (found or {}).values() if not one.is_section), key=_order)


def search(
    project: Project,
    query: str,
    limit: int,
    kind: str | None = None,
    source: str | None = None,
    *,
    words_only: bool = False,
) -> hits.SearchResult:
    """Return the best hits of a single ranking over all projects."""
    request = hits.Request(query, slice(limit), kind, source, words_only, across_projects=True)
    found = _read(project, lambda view: hits.search_words(project, view, request))
    return hits.finish(project, found, request) if found else hits.SearchResult([], 0)


def _is_valid_path(folder: str) -> bool:
    return os.path.isabs(folder) and "\0" not in folder and len(folder) <= MAX_PATH_LENGTH


def _store_locations(
    project: Project, *, read_memories: bool
) -> Iterator[tuple[str, StoreLocation]]:
    """Yield the source and the location of every store that an agent has.

    Without `read_memories`, it skips the store whose memories must be read to learn their projects.
    """
    # What this repository turns off says nothing about the others.
    off = [*settings.load(None).sources_off, _LINKED_SOURCE]
    if not read_memories:
        off.append(shared.MIXED_SOURCE)
    for agent in agents.ALL:
        if agent.source and agent.source not in off:
            for location in agent.all_stores(project):
                if location.folder and not _is_valid_path(location.folder):
                    location = location._replace(folder=None)
                yield agent.source, location


def _known_project_roots(project: Project) -> list[str]:
    """Return project folders that scanning the agents' data would miss.

    Their stores may be in the working tree, or moved by a setting.
    """
    folders = [known.root for known in state_projects.known_projects()]
    folders += shared.folders_worked_in(project)
    folders.append(project.layout.root)
    return [folder for folder in folders if _is_valid_path(folder) and os.path.isdir(folder)]


def _layout_without_repository(folder: str) -> Layout:
    return Layout(folder, folder, folder, "a folder that is gone or not known")


def _order(memory: Memory) -> tuple[str, int, str, str]:
    source = agents.SOURCES.index(memory.source_tool)
    return memory.project_path, source, memory.name.casefold(), memory.id


def _read(asking: Project, reader: Callable[[View], T]) -> T | None:
    """Return the result of `reader` on the combined mirror, or None if there are no files."""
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
