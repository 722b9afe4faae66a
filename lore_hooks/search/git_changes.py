"""Choose the change that a request for relevant memories is about, and read it from git.

It can be the staged or the unstaged change, a branch's, a range's, or paths that the user names.
The functions that read one raise `LoreError` with the reason if they cannot. With
`lines=False` they only list its paths, for a caller that reads the files from its comparison.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks.git import commands, refs
from lore_hooks.git.commands import Comparison, GitError
from lore_hooks.git.layout import Layout
from lore_hooks.project import Project
from lore_hooks.search import change as search_change
from lore_hooks.search.change import MAX_ABOUT, Change
from lore_hooks.util import spelling
from lore_hooks.util.errors import LoreError

MAX_SUBJECTS = 500

# What messages call each kind of change.
TITLES = {
    "paths": "the named paths",
    "staged": "the staged change",
    "unstaged": "the unstaged change",
    "branch": "the branch's change",
    "range": "the range",
    "diff": "the diff",
    "about": "the description",
}
# `main...HEAD`, `HEAD~2` or `stash@{1}`, but not `../a`, `pkg/...` or `[...slug].tsx`.
_RANGE = re.compile(r"(?<![\[./\\])\.\.\.?(?![./\\\]])|[~^][\d!]+$|@\{")


class Subject(NamedTuple):
    """The change to rank memories against, and what it was made from."""

    change: Change
    # The keys in `TITLES` of the change's parts.
    used: list[str]


class _Span(NamedTuple):
    """The two ends of a change, and the commits whose own history is not part of it."""

    old: str
    new: str
    upstream: list[str]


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
    """Combine all the changes that were asked for.

    If none was, use the first that is not empty of the staged, the unstaged and the branch's
    change.
    """
    about = about.strip()
    if len(about) > MAX_ABOUT:
        project.warn(f"only the first {MAX_ABOUT:,} characters of the description count")
    named = [_repository_path(project, path) for path in paths]
    _refuse_revisions(project, paths)
    parts = {}
    if named:
        parts["paths"] = Change(named, named=named)
    for kind, is_wanted in (("staged", staged), ("unstaged", unstaged), ("branch", branch)):
        if is_wanted:
            parts[kind] = _read_or_warn(project, kind)
    if revisions is not None:
        parts["range"] = from_range(project, revisions)
    if diff is not None:
        parts["diff"] = diff
    # Outside a repository there is no change to read, so a description is enough.
    if not parts and (project.layout.git_dir or not about):
        parts = _first_change(project)
    change = combine(list(parts.values()), about)
    for cut in change.cuts:
        project.warn(cut)
    return Subject(change, [*parts, "about"] if about else list(parts))


def unmerged(project: Project) -> Change:
    """Return all the work that has not reached the default branch, committed or not."""
    if not project.layout.git_dir:
        return Change()
    parts = []
    try:
        parts += [unstaged(project.layout), staged(project.layout)]
        if project.default_branch:
            parts.append(on_branch(project.layout, project.default_branch))
    except LoreError as error:
        project.warn(f"the branch's change could not be read: {error}")
    return combine(parts, "")


def staged(layout: Layout, index_file: str | None = None, *, lines: bool = True) -> Change:
    """Return the change that a commit of the index, or of `index_file`, would make."""
    comparison = commands.compare_index(layout, index_file)
    return _read_change(layout, comparison) if lines else _list_change(layout, comparison)


def unstaged(layout: Layout) -> Change:
    """Return how the tracked files differ from the staging area."""
    return _read_change(layout, commands.compare_working_tree())


def uncommitted(layout: Layout) -> Change:
    """Return how the tracked files differ from HEAD, whether or not that is staged."""
    return _read_change(layout, commands.compare_uncommitted(layout))


def on_branch(
    layout: Layout, default: refs.DefaultBranch | None = None, *, lines: bool = True
) -> Change:
    """Return what HEAD has changed since it left the default branch, looked up unless given."""
    commands.require_repository(layout)
    head = refs.head(layout)
    if not head:
        return Change()
    default = default or refs.default_branch(layout)
    if not default:
        raise LoreError("there is no default branch (a remote's HEAD, main or master)")
    if head in default.tips:
        return Change()
    base = commands.get_merge_base(layout, head, default.tips)
    if not base:
        raise LoreError("no commit shared with the default branch was found")
    if base == head:
        return Change()
    return _between(layout, _Span(base, head, default.tips), lines)


def in_range(layout: Layout, revisions: str, *, lines: bool = True) -> Change:
    """Return the change between two revisions as `git diff` takes them, or that of one commit."""
    return _between(layout, _span_of_range(layout, revisions), lines)


def _span_of_range(layout: Layout, revisions: str) -> _Span:
    try:
        ids = commands.expand_revisions(layout, [revisions])
    except GitError:
        # A space is part of a revision in `main@{last week}`, but separates those in `A B`.
        ids = commands.expand_revisions(layout, revisions.split())
    included = [one for one in ids if not one.startswith("^")]
    excluded = [one[1:] for one in ids if one.startswith("^")]
    match included, excluded:
        case [new, other], [base, *_] if "..." in revisions:  # A...B
            return _Span(base, new, [other])
        case [_, _], [] if "..." in revisions:
            raise LoreError("the two revisions share no commit. A shallow clone may lack it")
        case [old, new], []:  # A B
            return _Span(old, new, [old])
        case [new], [old, *_]:  # A..B, or A^!
            return _Span(old, new, excluded)
        case [commit], []:
            return _span_of_commit(layout, commit)
    raise LoreError("give one commit, or two revisions as in `main...HEAD`")


# In the order in which they are tried when no change was asked for.
_READERS: dict[str, Callable[[Layout], Change]] = {
    "staged": staged,
    "unstaged": unstaged,
    "branch": on_branch,
}


def combine(parts: Sequence[Change], about: str) -> Change:
    """Return the parts as one change for the ranker, described first by `about`."""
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
    """Return the first of git's changes that is not empty, under its key in `TITLES`."""
    for kind, read in _READERS.items():
        try:
            change = read(project.layout)
        except LoreError as error:
            _warn_left_out(project, kind, error)
            break  # The other changes would fail for the same reason.
        if change.paths:
            return {kind: change}
    return {}


def _read_or_warn(project: Project, kind: str) -> Change:
    """Return one of git's changes, or warn and return an empty one if it cannot be read."""
    try:
        return _READERS[kind](project.layout)
    except LoreError as error:
        _warn_left_out(project, kind, error)
        return Change()


def _warn_left_out(project: Project, kind: str, error: LoreError) -> None:
    project.warn(f"{TITLES[kind]} was left out: {error}. Name the paths instead.")


def from_range(project: Project, revisions: str, *, lines: bool = True) -> Change:
    """Return what `in_range` does, with the range named in any error."""
    try:
        return in_range(project.layout, revisions, lines=lines)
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


def _repository_path(project: Project, path: str) -> str:
    """Return a path as git names it. It may be relative to the current folder or to the top."""
    if "\0" in path:
        raise LoreError(f"{path!r} is not a path")
    layout = project.layout
    full = os.path.normpath(os.path.join(layout.start, path))
    if not os.path.lexists(full) and os.path.lexists(os.path.join(layout.top, path)):
        full = os.path.normpath(os.path.join(layout.top, path))
    outside = os.path.splitdrive(full)[1].lstrip(os.sep)
    return project.path_in_checkout(full) or spelling.for_git(outside)


def _span_of_commit(layout: Layout, commit: str) -> _Span:
    if parent := commands.resolve(layout, f"{commit}^"):
        return _Span(parent, commit, [parent])
    if commands.is_shallow(layout):
        raise LoreError("this shallow clone lacks its parent. Run `git fetch --deepen 1`")
    return _Span(commands.get_empty_tree(layout), commit, [])


def _between(layout: Layout, span: _Span, lines: bool) -> Change:
    """Return the change, described by the subjects of the commits that `upstream` lacks."""
    old, new, upstream = span
    comparison = commands.compare_trees(old, new)
    commits = [new, *(f"^{commit}" for commit in upstream)]
    if not lines:
        return _list_change(layout, comparison)._replace(commits=commits)
    change = _read_change(layout, comparison)._replace(commits=commits)
    try:
        subjects = commands.get_subjects(layout, new, upstream, MAX_SUBJECTS)
    except GitError as error:
        return change._replace(cuts=[*change.cuts, f"the commits' subjects were not read: {error}"])
    return change._replace(about=subjects[:MAX_ABOUT])


def _list_change(layout: Layout, comparison: Comparison) -> Change:
    return Change(commands.get_changed_paths(layout, comparison), comparison=comparison)


def _read_change(layout: Layout, comparison: Comparison) -> Change:
    """Return the change in a comparison, with anything that git left out listed in `cuts`."""
    patch = commands.get_patch(layout, comparison, search_change.MAX_FILES)
    paths = []
    cuts = []
    if patch.problem:
        # Git can list the paths without the files' contents, which a partial clone may lack.
        paths = commands.get_changed_paths(layout, comparison)
        cuts.append(f"some changed lines were not read: {patch.problem}")
    change = search_change.from_git(patch.data, is_complete=not patch.problem, other_paths=paths)
    for edit in change.edits:
        if not (edit.added or edit.removed) and _is_too_large(layout, edit.path):
            limit = commands.MAX_DIFFED_FILE_BYTES >> 20
            cuts.insert(0, f"the lines of files over {limit} MB were not read, as in {edit.path}")
            break
    return change._replace(cuts=[*change.cuts, *cuts], comparison=comparison)


def _is_too_large(layout: Layout, path: str) -> bool:
    # Git's diff calls such a file binary, so only its size tells the two apart.
    try:
        return os.lstat(os.path.join(layout.top, path)).st_size > commands.MAX_DIFFED_FILE_BYTES
    except OSError:
        return False
