"""The staged, the unstaged, a branch's and a range's change. A LoreError says why there is none."""

import os

from lore_hooks.git import commands, refs
from lore_hooks.git.change import MAX_ABOUT, Change
from lore_hooks.git.commands import Comparison, GitError
from lore_hooks.git.layout import Layout
from lore_hooks.search import change as search_change
from lore_hooks.util.errors import LoreError

MAX_SUBJECTS = 500


def staged(layout: Layout, index_file: str | None = None) -> Change:
    """Return the change that a commit of the index, or of `index_file`, would make."""
    return _read(layout, commands.compare_index(layout, index_file))


def unstaged(layout: Layout) -> Change:
    """Return how the tracked files differ from the staging area."""
    return _read(layout, commands.compare_working_tree())


def on_branch(layout: Layout) -> Change:
    """Return what HEAD has changed since it left the default branch."""
    commands.require_repository(layout)
    head = refs.head(layout)
    if not head:
        return Change()
    default = refs.default_branch(layout)
    if not default:
        raise LoreError("there is no default branch (a remote's HEAD, main or master)")
    if head in default.tips:
        return Change()
    base = commands.get_merge_base(layout, head, default.tips)
    if not base:
        raise LoreError("no commit shared with the default branch was found")
    if base == head:
        return Change()
    return _between(layout, base, head, default.tips)


def in_range(layout: Layout, revisions: str) -> Change:
    """Return the change between two revisions as `git diff` takes them, or that of one commit."""
    try:
        ids = commands.expand_revisions(layout, [revisions])
    except GitError:
        # A space is part of a revision in `main@{last week}`, but separates those in `A B`.
        ids = commands.expand_revisions(layout, revisions.split())
    included = [one for one in ids if not one.startswith("^")]
    excluded = [one[1:] for one in ids if one.startswith("^")]
    match included, excluded:
        case [new, other], [base, *_] if "..." in revisions:  # A...B
            return _between(layout, base, new, [other])
        case [_, _], [] if "..." in revisions:
            raise LoreError("the two revisions share no commit. A shallow clone may lack it")
        case [old, new], []:  # A B
            return _between(layout, old, new, [old])
        case [new], [old, *_]:  # A..B, or A^!
            return _between(layout, old, new, excluded)
        case [commit], []:
            return _of_commit(layout, commit)
    raise LoreError("give one commit, or two revisions as in `main...HEAD`")


def _of_commit(layout: Layout, commit: str) -> Change:
    if parent := commands.resolve(layout, f"{commit}^"):
        return _between(layout, parent, commit, [parent])
    if commands.is_shallow(layout):
        raise LoreError("this shallow clone lacks its parent. Run `git fetch --deepen 1`")
    return _between(layout, commands.get_empty_tree(layout), commit, [])


def _between(layout: Layout, old: str, new: str, upstream: list[str]) -> Change:
    """Return the change, described by the subjects of the commits that `upstream` lacks."""
    change = _read(layout, commands.compare_trees(old, new))
    try:
        subjects = commands.get_subjects(layout, new, upstream, MAX_SUBJECTS)
    except GitError as error:
        return change._replace(cuts=[*change.cuts, f"the commits' subjects were not read: {error}"])
    return change._replace(about=subjects[:MAX_ABOUT])


def _read(layout: Layout, comparison: Comparison) -> Change:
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
    return change._replace(cuts=[*change.cuts, *cuts])


def _is_too_large(layout: Layout, path: str) -> bool:
    # Git's diff calls such a file binary, so only its size tells the two apart.
    try:
        return os.lstat(os.path.join(layout.top, path)).st_size > commands.MAX_DIFFED_FILE_BYTES
    except OSError:
        return False
