"""Every project on this machine, and its stores. Nothing here writes."""

import os
from collections.abc import Iterator

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.agents.agent import Sighting
from lore_hooks.git.layout import Layout, find_layout
from lore_hooks.memories.store import Store
from lore_hooks.memories.survey import Survey, survey
from lore_hooks.project import MAX_PATH_LENGTH, Project
from lore_hooks.state import projects, settings
from lore_hooks.util import dirs, spelling
from lore_hooks.util.errors import LoreError, explain

# Its notes are other projects' notes, which would be listed twice.
LEFT_OUT = "linked"


def _is_path(folder: str) -> bool:
    return os.path.isabs(folder) and "\0" not in folder and len(folder) <= MAX_PATH_LENGTH


def sightings(project: Project, *, read_notes: bool) -> Iterator[tuple[str, Sighting]]:
    """Each with its source."""
    # What this repository turns off says nothing about the others.
    off = [*settings.load(None)["sources.off"], LEFT_OUT]
    if not read_notes:
        off.append(shared.MIXED_SOURCE)
    for agent in agents.ALL:
        if agent.source and agent.source not in off:
            for sighting in agent.sightings(project):
                if sighting.folder and not _is_path(sighting.folder):
                    sighting = sighting._replace(folder=None)
                yield agent.source, sighting


def on_record(project: Project) -> list[str]:
    """Folders whose stores no agent may name: in the working tree, or moved by a setting."""
    folders = [known.root for known in projects.read()] + shared.folders_worked_in(project)
    folders.append(project.layout.root)
    return [folder for folder in folders if _is_path(folder) and os.path.isdir(folder)]


def _alone(folder: str) -> Layout:
    return Layout(folder, folder, folder, "a folder that is gone or not known")


class Machine:
    """The projects by root, and the project that each folder counts towards."""

    def __init__(self, asking: Project) -> None:
        self._asking = asking
        # None for a project whose settings cannot be read, and which is left out.
        self._by_root: dict[str, Project | None] = {}
        self._by_folder: dict[str, Project | None] = {}
        self._sightings = list(sightings(asking, read_notes=True))
        folders = [one.folder for _, one in self._sightings if one.folder] + on_record(asking)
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
        if layout.has_git and not dirs.inside(os.path.realpath(dirs.home()), layout.top):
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
                self._by_root[root] = Project(layout, outbound=False, in_hook=False, read_only=True)
            except (LoreError, OSError) as error:
                self._asking.warn(f"left out {root}: {explain(error)}")
        return self._by_root[root]

    def surveys(self) -> Iterator[tuple[Project, Survey]]:
        """The files of each project, but for those in the store that all projects share."""
        stores = {project: self._own_stores(project) for project in self.projects}
        read = {store.folder for found in stores.values() for store in found}
        for source, sighting in self._sightings:
            if source == shared.MIXED_SOURCE or sighting.store in read:
                continue
            read.add(sighting.store)
            project = self._project_of(sighting)
            if project and source not in project.settings["sources.off"]:
                found = stores.setdefault(project, [])
                found += shared.sighted(project, source, sighting.store)
        for project, found in stores.items():
            yield project, survey(found, [], project.warn, "")
            for warning in project.warnings:
                self._asking.warn(f"{project.root}: {warning}")

    def _project_of(self, sighting: Sighting) -> Project | None:
        if sighting.folder:
            return self.project_at(sighting.folder)
        return self._open(_alone(str(sighting.store)))

    def _own_stores(self, project: Project) -> list[Store]:
        off = project.settings["sources.off"]
        project.settings["sources.off"] = [*off, LEFT_OUT, shared.MIXED_SOURCE]
        try:
            return agents.find_stores(project)
        finally:
            project.settings["sources.off"] = off

    def mixed_survey(self) -> Survey:
        stores = []
        if any(source == shared.MIXED_SOURCE for source, _ in self._sightings):
            stores = shared.mixed_stores(self._asking)
        return survey(stores, [], self._asking.warn, "")
