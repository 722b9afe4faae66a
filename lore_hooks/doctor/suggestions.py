"""Suggest memories that lore can see from here, but reads only after `lore link`."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lore_hooks import agents
from lore_hooks.agents import linked, shared
from lore_hooks.doctor.finding import Finding
from lore_hooks.git import remotes
from lore_hooks.git.layout import find_layout
from lore_hooks.installers import other_tools
from lore_hooks.memories import pointers, scanner
from lore_hooks.memories.memory import LINKED
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.recall import all_projects, refreshing
from lore_hooks.util import dirs, spelling, system, text
from lore_hooks.util.errors import LoreError

_MAX_DEPTH = 3
_MAX_FOLDERS = 2000
# These hold memories even without a MEMORY.md.
_USUAL_FOLDERS = (".claude/memory", ".claude/memories", "memory-bank")
# Other people's code, and the folders that lore reads by itself once the repository is trusted.
_SKIPPED_FOLDERS = {"node_modules", "vendor", ".git", ".venv", ".qwen", ".serena"}
_SKIPPED_FOLDERS |= {"agent-memory", "agent-memory-local"}


class _Suggestion(NamedTuple):
    """A folder or project that could be linked."""

    what: str
    path: str
    memory_count: int
    is_global: bool = False
    # False for memories that are about no one project.
    is_related: bool = True

    @property
    def detail(self) -> str:
        number = text.count(self.memory_count, "memory", "memories")
        return f"{self.what} has {number}: {self.command}"

    @property
    def command(self) -> str:
        flags = ["--global"] if self.is_global else []
        return shlex.join(["lore", "link", *flags, self.path])


def link_hints(project: Project) -> list[str]:
    """Return the lines that offer every folder or project that could be linked."""
    return _format_hints(_unlinked(project, _candidates(project)))


def related_folder_hints(project: Project) -> list[str]:
    """Return the lines that offer only a parent folder's or another workspace's memories."""
    found = _unlinked(project, chain(_parent_folders(project), _first_workspace(project)))
    return _format_hints([one for one in found if one.is_related])


def find_unlinked(project: Project, *, has_memories: bool) -> Iterator[Finding]:
    """Yield a finding for each folder or project that could be linked."""
    for one in _unlinked(project, _candidates(project)):
        # Without memories of its own, this is probably what the user came for.
        is_missed = not has_memories and one.is_related
        problem = "there are memories that lore reads only if you link them"
        yield Finding("unlinked", problem, "", "", one.detail, needs_action=is_missed)


def _format_hints(found: list[_Suggestion]) -> list[str]:
    if not found:
        return []
    return ["Lore can also read these, once you link them:", *(f"  {one.detail}" for one in found)]


def _candidates(project: Project) -> Iterator[_Suggestion]:
    if project.layout.common_dir:
        yield from chain(_repository_folders(project), _superproject(project), _clones(project))
    yield from chain(_parent_folders(project), _first_workspace(project), _user_wide())


def _unlinked(project: Project, candidates: Iterable[_Suggestion]) -> list[_Suggestion]:
    """Return the candidates that hold memories and that lore does not read yet."""
    if LINKED in project.settings.sources_off:
        return []
    known = [str(store.folder) for store in agents.find_stores(project)]
    for link in project.settings.links():
        known += linked.candidate_paths(project, link)
    taken = {spelling.canonical(path) for path in known}
    found = []
    for one in candidates:
        if one.memory_count and (path := spelling.canonical(one.path)) not in taken:
            taken.add(path)
            found.append(one)
    return found


def _count_in_folder(folder: Path) -> int:
    with suppress(LoreError):
        found = scanner.scan(Store(LINKED, folder, "", confined=True), lambda warning: None)
        # Indexes count only if they are all there is, since they may hold facts of their own.
        return sum(not pointers.is_index(file.key) for file in found) or len(found)
    return 0


def _count_in_project(root: str, project: Project) -> int:
    """Count the memories that a link to `root` would add to `project`."""
    with suppress(OSError, LoreError):
        other = linked.open_without_links(root)
        common = {store.folder for store in agents.find_stores(project)}
        # A link does not read the store that mixes all projects, which can be very large.
        stores = agents.find_stores(other, skip=[shared.MIXED_SOURCE])
        return refreshing.count_memories(other, [one for one in stores if one.folder not in common])
    return 0


def _repository_folders(project: Project) -> Iterator[_Suggestion]:
    """Yield the folders in this repository that look like folders of memories."""
    top = project.top
    folders = [top / name for name in _USUAL_FOLDERS] + list(_indexed_folders(top))
    for folder in dict.fromkeys(folders):
        if os.path.isdir(folder) and dirs.is_inside(os.path.realpath(folder), top):
            path = str(folder)
            if os.path.realpath(os.curdir) == str(top):
                path = system.relative(folder, top)
            yield _Suggestion("a folder in this repository", path, _count_in_folder(folder))


def _indexed_folders(top: Path) -> Iterator[Path]:
    """Yield the folders near the top that hold an index, skipping nested repositories."""
    waiting = [top]
    for _ in range(_MAX_FOLDERS):
        if not waiting:
            return
        folder = waiting.pop(0)
        if folder != top and os.path.lexists(folder / ".git"):
            continue
        if folder != top and os.path.isfile(folder / pointers.INDEX_FILE):
            yield folder
        elif len(folder.parts) - len(top.parts) < _MAX_DEPTH:
            waiting += [one for one in dirs.subfolders(folder) if one.name not in _SKIPPED_FOLDERS]


def _superproject(project: Project) -> Iterator[_Suggestion]:
    """Yield the repository around this one, if it has submodules."""
    above = find_layout(str(project.top.parent))
    if above.has_git and os.path.exists(os.path.join(above.top, ".gitmodules")):
        count = _count_in_project(above.top, project)
        yield _Suggestion("the repository around this one", above.top, count)


def _parent_folders(project: Project) -> Iterator[_Suggestion]:
    """Yield the projects above this repository, in which an agent may have been started."""
    if not project.layout.common_dir:
        return
    above = [*project.top.parents, *project.root.parents]
    for root in dict.fromkeys(find_layout(str(folder)).root for folder in above):
        if root != project.layout.root:
            yield _Suggestion(
                "a parent folder in which an agent was started",
                root,
                _count_in_project(root, project),
                is_related=not dirs.is_inside(os.path.realpath(dirs.home()), root),
            )


def _first_workspace(project: Project) -> Iterator[_Suggestion]:
    first = other_tools.first_jujutsu_workspace(project.layout)
    if first and (root := find_layout(str(first)).root) != project.layout.root:
        # Without a git directory there is nowhere to keep a link for this project alone.
        yield _Suggestion(
            "the first Jujutsu workspace of this repository",
            root,
            _count_in_project(root, project),
            is_global=not project.layout.common_dir,
        )


def _clones(project: Project) -> Iterator[_Suggestion]:
    """Yield the known projects that are other clones of this repository."""
    own = remotes.normalized_urls(project.layout)
    for root in all_projects.roots(project):
        layout = find_layout(spelling.canonical(root))
        if not os.path.isdir(root) or not layout.common_dir or layout.root == project.layout.root:
            continue
        # One may have been cloned from the other.
        if (own | {project.layout.root}) & (remotes.normalized_urls(layout) | {layout.root}):
            count = _count_in_project(root, project)
            yield _Suggestion("another clone of this repository", root, count)


def _user_wide() -> Iterator[_Suggestion]:
    """Yield the agents' folders of memories that belong to no project."""
    for agent in agents.ALL:
        for folder in filter(os.path.isdir, agent.user_folders()):
            what = f"{agent.title}'s user-wide folder"
            yield _Suggestion(
                what, str(folder), _count_in_folder(folder), is_global=True, is_related=False
            )
