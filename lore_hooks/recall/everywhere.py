"""Read every project at once. It is for a person: no hook or MCP tool comes here."""

import marshal
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.git.layout import find_layout
from lore_hooks.memories.memory import Memory, rfc3339
from lore_hooks.memories.survey import Survey
from lore_hooks.project import Project
from lore_hooks.recall import all_projects, hits
from lore_hooks.recall.hits import Hit
from lore_hooks.util import spelling

if TYPE_CHECKING:
    from lore_hooks.mirror.view import View

T = TypeVar("T")


class Summary(NamedTuple):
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

    It reads no note, so it misses a project that only Codex's summaries name.
    """
    folders = set(all_projects.on_record(project))
    for _, sighting in all_projects.sightings(project, read_notes=False):
        if sighting.folder and os.path.isdir(sighting.folder):
            folders.add(sighting.folder)
    return sorted({find_layout(spelling.canonical(folder)).root for folder in folders})


def projects(project: Project) -> list[Summary]:
    """Those that have memories, the latest changed first."""
    by_root: dict[str, list[Memory]] = {}
    for memory in memories(project, bodies=False):
        by_root.setdefault(memory.project_path, []).append(memory)
    found = []
    for root, own in by_root.items():
        modified = max(memory.modified for memory in own)
        sources = list(dict.fromkeys(memory.source_tool for memory in own))
        found.append(Summary(root, len(own), modified, sources, os.path.isdir(root)))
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
) -> tuple[list[Hit], int]:
    """The best hits of one ranking, and how many there are in all."""
    request = hits.Request(query, slice(limit), kind, source, words_only, everywhere=True)
    found = _read(project, lambda view: hits.by_words(project, view, request))
    if not found:
        return [], 0
    return hits.finish(project, found, request)


def _read(asking: Project, reader: Callable[["View"], T]) -> T | None:
    from lore_hooks.mirror import combined, location

    known = all_projects.Machine(asking)
    by_path: dict[str, Project] = {}
    files = []
    fingerprints = []
    for project, found in known.surveys():
        # Two projects may have one store. Its notes are listed under the first.
        own = [file for file in found.files if file.path not in by_path]
        by_path |= {file.path: project for file in own}
        files += own
        if own:
            fingerprints.append((project.layout.root, found.fingerprint))
    mixed = known.mixed_survey()
    files += [file for file in mixed.files if file.path not in by_path]
    if not files:
        if not asking.read_only:
            location.discard(location.combined_path())
        return None

    def owner(path: str, folder: str | None) -> Project | None:
        if not folder:
            return by_path.get(path)
        project = known.project_at(spelling.to_path(folder))
        if not project or shared.MIXED_SOURCE in project.settings["sources.off"]:
            return None
        return project

    whole = Survey(files, [], [], marshal.dumps([fingerprints, mixed.fingerprint], 2))
    return combined.read(asking, whole, owner, reader)
