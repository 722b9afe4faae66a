"""Which change a request for relevant memories is about."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lore_hooks.git.change import MAX_ABOUT, Change, Edit
from lore_hooks.git.layout import Layout
from lore_hooks.project import Project
from lore_hooks.util import spelling
from lore_hooks.util.errors import LoreError

TITLES = {
    "paths": "the named paths",
    "staged": "the staged change",
    "unstaged": "the unstaged change",
    "branch": "the branch's change",
    "about": "the description",
}


class Subject(NamedTuple):
    change: Change
    # Keys of `TITLES`: what the change was made from.
    used: list[str]


def choose(
    project: Project,
    paths: Sequence[str],
    *,
    staged: bool = False,
    unstaged: bool = False,
    branch: bool = False,
    about: str = "",
) -> Subject:
    """All that was asked for; if nothing was, the first of git's changes that is not empty."""
    about = about.strip()
    if len(about) > MAX_ABOUT:
        project.warn(f"only the first {MAX_ABOUT:,} characters of the description count")
    named = [_relative(project, path) for path in paths]
    parts = {}
    if named:
        parts["paths"] = Change(named)
    for kind, is_wanted in (("staged", staged), ("unstaged", unstaged), ("branch", branch)):
        if is_wanted:
            parts[kind] = _from_git(project, kind)
    # Outside a repository, a description is all that there can be.
    if not parts and (project.layout.git_dir or not about):
        parts = _first_change(project)
    every_path: list[str] = []
    further: list[str] = []
    edits: list[Edit] = []
    purposes = [about]
    for part in parts.values():
        every_path += part.paths
        further += part.further_paths
        edits += part.edits
        purposes.append(part.about)
    used = list(parts)
    if about:
        used.append("about")
    purpose = "\n".join(filter(None, purposes))[:MAX_ABOUT]
    every_path = list(dict.fromkeys(every_path))
    change = Change(every_path, edits, about=purpose, named=named, further_paths=further)
    return Subject(change, used)


def _first_change(project: Project) -> dict[str, Change]:
    for kind in ("staged", "unstaged", "branch"):
        change = _from_git(project, kind)
        if change.paths:
            return {kind: change}
        if not project.layout.git_dir:
            break  # One warning says it all.
    return {}


def _from_git(project: Project, kind: str) -> Change:
    from lore_hooks.git import compare

    readers: dict[str, Callable[[Layout], Change]] = {
        "staged": compare.staged,
        "unstaged": compare.unstaged,
        "branch": compare.on_branch,
    }
    try:
        change = readers[kind](project.layout)
    except LoreError as error:
        project.warn(f"{TITLES[kind]} was left out: {error}. Name the paths instead.")
        return Change()
    for cut in change.cuts:
        project.warn(cut)
    return change


def _relative(project: Project, path: str) -> str:
    """A path as git names it. One given from the top of the working tree will do as well."""
    if "\0" in path:
        raise LoreError(f"{path!r} is not a path")
    layout = project.layout
    full = os.path.normpath(os.path.join(layout.start, path))
    if not os.path.lexists(full) and os.path.lexists(os.path.join(layout.top, path)):
        full = os.path.normpath(os.path.join(layout.top, path))
    outside = os.path.splitdrive(full)[1].lstrip(os.sep)
    return project.path_in_checkout(full) or spelling.for_git(outside)
