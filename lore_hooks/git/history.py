"""Find the files that the history of HEAD shows to be deleted or moved."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from lore_hooks.git import commands, refs
from lore_hooks.git.commands import Commit, GitError, TreeChange
from lore_hooks.git.layout import Layout

MAX_COMMITS = 2000
# An empty file's id under SHA-1 and SHA-256. Git takes any two of them for a rename.
_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


@dataclass(frozen=True)
class Removal:
    """A path that a commit deleted or renamed."""

    path: str
    commit: str
    moved_to: str | None = None
    # Whether the file may have been renamed, although no new path is known.
    may_have_moved: bool = False
    # When the commit was made, in seconds since 1970.
    time: int = 0


def suffixes(path: str) -> list[str]:
    """Return `a/b/c`, `b/c` and `c` for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def find_removals(
    layout: Layout, mentions: Collection[str]
) -> tuple[dict[str, Removal], list[str]]:
    """Return the removal for each mentioned path that is gone, and why the search was incomplete.

    A mention counts if it fits a removed file and no file in HEAD. A file that git now ignores is
    left out, because it may be in use though untracked.
    """
    head = refs.head(layout)
    if not head or not mentions:
        return {}, []
    present = set(commands.get_committed_files(layout, head))
    missing = set(mentions).difference(*map(suffixes, present))
    if not missing:
        return {}, []
    found, limitations = _search_history(layout, head, missing, present)
    if layout.has_git and found:
        ignored = commands.select_ignored(layout, {removal.path for removal in found.values()})
        found = {mention: one for mention, one in found.items() if one.path not in ignored}
    return found, limitations


def trace_removals(
    commits: Sequence[Commit], missing: set[str], present: set[str], *, has_renames: bool = True
) -> dict[str, Removal]:
    """Return the newest removal of each missing path in `commits`, which are newest first."""
    found: dict[str, Removal] = {}
    # What became of each path after its oldest removal so far. Newer commits come first, so a
    # file that moved several times leads to where it is today.
    fates: dict[str, Removal] = {}
    for commit in commits:
        removed = _removals_in(commit.id, commit.changes, has_renames=has_renames)
        fates |= {one.path: _follow(one, fates, present) for one in removed}
        for one in removed:
            for mention in missing.intersection(_ways_to_mention(one.path)):
                found.setdefault(mention, replace(fates[one.path], time=commit.time))
    return found


def _ways_to_mention(path: str) -> list[str]:
    """Return the endings of the path that are specific enough to identify the file."""
    # A file name without a folder is too vague, unless the file is in the top folder.
    return suffixes(path)[:-1] or [path]


def _search_history(
    layout: Layout, head: str, missing: set[str], present: set[str]
) -> tuple[dict[str, Removal], list[str]]:
    """Return the newest removal of each missing path, and why the search was incomplete."""
    commits = commands.get_first_parents(layout, head, MAX_COMMITS + 2)
    limitations = []
    has_renames = True
    try:
        changes = commands.get_tree_changes(layout, commits[: MAX_COMMITS + 1], find_renames=True)
    except GitError as error:
        # Deletions can be found without the files' contents, which a partial clone may lack.
        changes = commands.get_tree_changes(layout, commits[: MAX_COMMITS + 1], find_renames=False)
        limitations.append(f"moves were not followed: {error}")
        has_renames = False
    times = commands.get_commit_times(layout, commits)
    log = [Commit(commit, times[commit], own) for commit, own in changes.items()]
    found = trace_removals(log, missing, present, has_renames=has_renames)
    if len(commits) > MAX_COMMITS + 1 and missing - found.keys():
        limitations.append(f"only the newest {MAX_COMMITS:,} commits were read")
    elif missing - found.keys() and commands.is_shallow(layout):
        limitations.append("this is a shallow clone")
    return found, limitations


def _follow(removal: Removal, fates: dict[str, Removal], present: set[str]) -> Removal:
    """Return the removal with its destination updated for later moves and deletions."""
    if not removal.moved_to or removal.moved_to in present:
        return removal
    later = fates.get(removal.moved_to, Removal("", ""))
    return Removal(removal.path, removal.commit, later.moved_to, later.may_have_moved)


def _removals_in(commit: str, changes: Sequence[TreeChange], *, has_renames: bool) -> list[Removal]:
    """Return the paths that one commit deleted or renamed, sorted."""
    deleted = [change for change in changes if change.status == "D"]
    added_count = sum(change.status == "A" for change in changes)
    pairs = len(deleted) * added_count
    is_unsure = pairs > (commands.RENAME_LIMIT**2 if has_renames else 0)
    found = [Removal(change.old_path, commit[:7], may_have_moved=is_unsure) for change in deleted]
    copies = defaultdict(list)
    for change in changes:
        copies[change.new_blob].append(change.new_path)
    for change in changes:
        if change.status == "R":
            target = _unambiguous_target(change, copies[change.new_blob])
            found.append(Removal(change.old_path, commit[:7], target, may_have_moved=not target))
    return sorted(found, key=lambda removal: removal.path)


def _unambiguous_target(rename: TreeChange, copies: Sequence[str]) -> str | None:
    """Return a rename's new path, or None if git had to guess.

    A guess is not enough, because `lore doctor --fix` writes the path into memories. Among new
    files with the same contents, the target is the one whose path ends most like the old one.
    """
    if rename.new_blob in _EMPTY_BLOBS or len(copies) > commands.RENAME_LIMIT:
        return None
    endings = set(suffixes(rename.old_path))
    likeness = {path: len(endings.intersection(suffixes(path))) for path in copies}
    highest = max(likeness.values())
    best = [path for path in copies if likeness[path] == highest]
    return best[0] if len(best) == 1 else None
