"""Which change a request for relevant memories is about."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks.git import commands, compare
from lore_hooks.git.change import MAX_ABOUT, Change
from lore_hooks.git.commands import GitError
from lore_hooks.project import Project
from lore_hooks.util import spelling
from lore_hooks.util.errors import LoreError

TITLES = {
    "paths": "the named paths",
    "staged": "the staged change",
    "unstaged": "the unstaged change",
    "branch": "the branch's change",
    "range": "the range",
    "diff": "the diff",
    "about": "the description",
}
_READERS = {"staged": compare.staged, "unstaged": compare.unstaged, "branch": compare.on_branch}
# `main...HEAD`, `HEAD~2` or `stash@{1}`, but not `../a`, `pkg/...` or `[...slug].tsx`.
_RANGE = re.compile(r"(?<![\[./\\])\.\.\.?(?![./\\\]])|[~^][\d!]+$|@\{")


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
    revisions: str | None = None,
    diff: Change | None = None,
    about: str = "",
) -> Subject:
    """Return all that was asked for, or else the first of git's changes that is not empty."""
    about = about.strip()
    if len(about) > MAX_ABOUT:
        project.warn(f"only the first {MAX_ABOUT:,} characters of the description count")
    named = [_relative(project, path) for path in paths]
    _refuse_revisions(project, paths)
    parts = {}
    if named:
        parts["paths"] = Change(named, named=named)
    for kind, is_wanted in (("staged", staged), ("unstaged", unstaged), ("branch", branch)):
        if is_wanted:
            parts[kind] = _from_git(project, kind)
    if revisions is not None:
        parts["range"] = _from_range(project, revisions)
    if diff is not None:
        parts["diff"] = diff
    # Outside a repository, a description is all that there can be.
    if not parts and (project.layout.git_dir or not about):
        parts = _first_change(project)
    change = _combine(list(parts.values()), about)
    for cut in change.cuts:
        project.warn(cut)
    return Subject(change, [*parts, "about"] if about else list(parts))


def _combine(parts: Sequence[Change], about: str) -> Change:
    return Change(
        paths=list(dict.fromkeys(path for part in parts for path in part.paths)),
        edits=[edit for part in parts for edit in part.edits],
        cuts=[cut for part in parts for cut in part.cuts],
        about="\n".join(filter(None, [about, *(part.about for part in parts)]))[:MAX_ABOUT],
        named=[path for part in parts for path in part.named],
        further_paths=[path for part in parts for path in part.further_paths],
        renames={new: old for part in parts for new, old in part.renames.items()},
    )


def _first_change(project: Project) -> dict[str, Change]:
    for kind, read in _READERS.items():
        try:
            change = read(project.layout)
        except LoreError as error:
            _warn_left_out(project, kind, error)
            break  # The other changes would fail for the same reason.
        if change.paths:
            return {kind: change}
    return {}


def _from_git(project: Project, kind: str) -> Change:
    try:
        return _READERS[kind](project.layout)
    except LoreError as error:
        _warn_left_out(project, kind, error)
        return Change()


def _warn_left_out(project: Project, kind: str, error: LoreError) -> None:
    project.warn(f"{TITLES[kind]} was left out: {error}. Name the paths instead.")


def _from_range(project: Project, revisions: str) -> Change:
    try:
        return compare.in_range(project.layout, revisions)
    except LoreError as error:
        raise LoreError(f"the range {revisions!r} cannot be read: {error}.") from None


def _refuse_revisions(project: Project, paths: Sequence[str]) -> None:
    """Raise if a path is meant as a range or a diff, since "no memories" would be a false answer.

    A path that does not exist is otherwise fine: it may be a file that is about to be written.
    """
    if "-" in paths:
        raise LoreError("- is not a path. To read a diff from standard input, use `--diff -`.")
    folders = (project.layout.start, project.layout.top)
    absent = [
        path
        for path in paths
        if not path.startswith("./")
        and not any(os.path.lexists(os.path.join(folder, path)) for folder in folders)
    ]
    revisions = list(filter(_RANGE.search, absent))
    if absent and not revisions:
        with suppress(GitError):
            revisions = commands.select_commits(project.layout, absent)
    if revisions:
        raise LoreError(
            f"{revisions[0]} is not a file, and looks like a revision. Pass it to "
            f"`lore relevant --range`, or write ./{revisions[0]} if it is a path."
        )


def _relative(project: Project, path: str) -> str:
    """Return a path as git names it. One given from the top of the working tree will do too."""
    if "\0" in path:
        raise LoreError(f"{path!r} is not a path")
    layout = project.layout
    full = os.path.normpath(os.path.join(layout.start, path))
    if not os.path.lexists(full) and os.path.lexists(os.path.join(layout.top, path)):
        full = os.path.normpath(os.path.join(layout.top, path))
    outside = os.path.splitdrive(full)[1].lstrip(os.sep)
    return project.path_in_checkout(full) or spelling.for_git(outside)
