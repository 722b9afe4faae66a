"""Say why a memory may be out of date: a file that it names has moved, gone or changed a lot.

The paths in a memory are only compared with those that git lists. None is passed to git or opened.
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from lore_hooks import masking
from lore_hooks.git import commands, history
from lore_hooks.git.commands import Commit, GitError
from lore_hooks.git.history import Removal
from lore_hooks.memories.memory import Memory
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.recall import refreshing
from lore_hooks.search import terms
from lore_hooks.util import deadline, spelling, text

# What front ends put before a reason, and its key in JSON.
LABEL = "May be out of date: "
KEY = "may_be_outdated"

MIN_COMMITS = 5
MAX_COMMITS = 500
MAX_CHARACTERS = 20_000
MAX_PATH_WIDTH = 90
# In a memory that names more files than this, only changes to those in its description count.
MAX_SUBJECT_FILES = 3
# Each of the two git commands may take this share of a hook's time, in a hook or not.
TIME_SHARE = 0.2
# With less time left, a hook needs it all to show the reminder.
MIN_SECONDS_LEFT = 0.5
# Git and some file systems round their times, so closer ones do not show which came first.
SAME_MOMENT_SECONDS = 5

# How many characters on each side of a path are searched for a word such as "deleted".
_NEARBY_CHARACTERS = 100
_PATH_SIGN = re.compile(r"[/\\]|\.[A-Za-z]|file")
_GONE = re.compile(
    r"(?i)\b(deleted|removed|gone|moved|renamed|replac(ed|ing)|retired|no longer)\b(?!\.\w)"
)
# Files that change with all kinds of work, so that a change says nothing about any one memory.
_ROUTINE_NAME = re.compile(
    r"(?i)(changelog|changes|history|news|readme|todo|version|agents|claude|memory)(\.(md|rst|txt))?"
    r"|.*[.-]lock(\.json|\.ya?ml|b)?|go\.(mod|sum)|package\.json|(cargo|pyproject)\.toml|\.gitignore"
)
# Any other file is routine if it changed along with others in this many commits, and this share.
_ROUTINE_SHARE = 0.2
_ROUTINE_MIN_COMMITS = 20
# What the user wants outlasts edits to the file that it came up in.
_LASTING_TYPES = ("feedback", "user")


def reasons(project: Project, memories: Sequence[Memory]) -> dict[str, str]:
    """Return a short clause for each of the memories that may be out of date, by id.

    This runs git at most twice, so pass all the memories to be shown, and no others. If git is
    missing, fails or is slow, there are fewer reasons or none, and no warning.
    """
    superseded = {one.id: "it calls itself superseded" for one in memories if one.is_superseded}
    return superseded | _file_reasons(project, [one for one in memories if not one.is_superseded])


def _file_reasons(project: Project, memories: Sequence[Memory]) -> dict[str, str]:
    """Return the clauses for the memories that name a file which has moved, gone or changed."""
    # A linked memory names the files of another repository.
    own = [one for one in memories if not one.linked_from]
    if not own or not project.layout.common_dir or not project.layout.has_git:
        return {}
    if deadline.remaining() < MIN_SECONDS_LEFT:
        return {}
    starts = [one._replace(content=one.content[:MAX_CHARACTERS]) for one in _whole(project, own)]
    mentions = {one: paths for one in starts if (paths := mentioned_paths(project, one))}
    if not mentions:
        return {}
    seconds = min(deadline.time_limit(), deadline.remaining()) * TIME_SHARE
    oldest = min(one.modified for one in mentions)
    commits = commands.get_recent_commits(project.layout, oldest, MAX_COMMITS, seconds)
    try:
        files = _NamedFiles(project, commits, set().union(*mentions.values()), seconds)
    except GitError:
        return {}
    found = {}
    for one, paths in mentions.items():
        if reason := files.removal_reason(one, paths) or files.change_reason(one, paths):
            found[one.id] = reason
    return found


def extras(reason: str | None) -> dict[str, object]:
    """Return the key that JSON output adds for a reason, or nothing if there is none."""
    return {KEY: reason} if reason else {}


def mentioned_paths(project: Project, one: Memory) -> set[str]:
    """Return the paths that a memory names, with the repository's own path removed."""
    top = project.layout.top.strip("/") + "/"
    words = set(f"{one.description}\n{one.content}".split())
    # Most words cannot hold a path, and leaving them out first is much quicker.
    written = terms.paths(" ".join(filter(_PATH_SIGN.search, words)))
    return {spelling.to_path(path).removeprefix(top) for path in written}


def already_says_so(one: Memory, paths: set[str], path: str, removal: Removal) -> bool:
    """Return whether the memory names the new place, or says nearby that the path is gone."""
    if removal.moved_to and paths.intersection(history.suffixes(removal.moved_to)[:-1]):
        return True
    pieces = one.content.split(spelling.to_text(path))
    near = (
        before[-_NEARBY_CHARACTERS:] + after[:_NEARBY_CHARACTERS]
        for before, after in pairwise(pieces)
    )
    return any(map(_GONE.search, near))


class _NamedFiles:
    """What some commits did to the files that some memories name."""

    def __init__(
        self, project: Project, commits: Sequence[Commit], mentions: set[str], seconds: float
    ) -> None:
        self._project = project
        self._commits = commits
        names = set(map(_file_name, mentions))
        # The commits that changed each file, for the files with one of those names.
        self._changed_by: dict[str, list[Commit]] = defaultdict(list)
        has_removals = False
        for commit in commits:
            for change in commit.changes:
                if _file_name(change.old_path) not in names:
                    continue
                if change.status == "M":
                    self._changed_by[change.old_path].append(commit)
                has_removals |= change.status in "DR"
        present: set[str] = set()
        if has_removals or any(len(own) >= MIN_COMMITS for own in self._changed_by.values()):
            present = set(commands.get_committed_files(project.layout, "HEAD", seconds))
        # The files in HEAD that each mention may mean.
        self._fitting: dict[str, list[str]] = defaultdict(list)
        for path in present:
            if _file_name(path) in names:
                for mention in mentions.intersection(history.suffixes(path)):
                    self._fitting[mention].append(path)
        missing = mentions - self._fitting.keys()
        self._removals = history.trace_removals(commits, missing, present) if has_removals else {}

    def removal_reason(self, one: Memory, paths: set[str]) -> str | None:
        """Return the clause for a named file that has moved or gone since the memory was saved."""
        for path in sorted(paths & self._removals.keys()):
            removal = self._removals[path]
            if (
                not _is_later(removal.time, one)
                or already_says_so(one, paths, path, removal)
                or self._is_only_untracked(removal)
                or self._is_in_store(removal.path, one)
            ):
                continue
            if removal.moved_to:
                return f"{self._shown(removal.path)} moved to {self._shown(removal.moved_to)}"
            return f"{self._shown(removal.path)} is gone"
        return None

    def change_reason(self, one: Memory, paths: set[str]) -> str | None:
        """Return the clause for the named file that changed most, if it changed often enough."""
        named = {mention: path for mention in paths if (path := self._file_meant(mention, one))}
        if one.memory_type in _LASTING_TYPES or len(set(named.values())) > MAX_SUBJECT_FILES:
            described = mentioned_paths(self._project, one._replace(content=""))
            named = {mention: path for mention, path in named.items() if mention in described}
        total = sum(_is_later(commit.time, one) for commit in self._commits)
        counts = {}
        for path in named.values():
            since = [each for each in self._changed_by.get(path, []) if _is_later(each.time, one)]
            along = sum(len(commit.changes) > 1 for commit in since)
            is_routine = along >= max(_ROUTINE_MIN_COMMITS, total * _ROUTINE_SHARE)
            if len(since) >= MIN_COMMITS and not is_routine:
                counts[path] = len(since)
        if not counts:
            return None
        path = max(sorted(counts), key=counts.__getitem__)
        return f"{self._shown(path)} has changed in {counts[path]} commits since it was saved"

    def _file_meant(self, mention: str, one: Memory) -> str | None:
        """Return the one file in HEAD that a mention means, if its changes say anything."""
        fitting = self._fitting.get(mention, [])
        path = fitting[0] if len(fitting) == 1 else mention
        if path not in fitting or _ROUTINE_NAME.fullmatch(_file_name(path)):
            return None
        return None if self._is_in_store(path, one) else path

    def _is_only_untracked(self, removal: Removal) -> bool:
        """Return whether the file is still on disk, or left git together with an ignore rule."""
        checkouts = (self._project.top, self._project.root)
        if any(os.path.lexists(checkout / removal.path) for checkout in checkouts):
            return True
        commit = next(one for one in self._commits if one.id.startswith(removal.commit))
        names = (_file_name(change.new_path) for change in commit.changes)
        return not removal.moved_to and ".gitignore" in names

    def _is_in_store(self, path: str, one: Memory) -> bool:
        """Return whether the file lies beside the memory's own, as in a committed store."""
        folder = os.path.dirname(path)
        return bool(folder) and (self._project.top / folder) == Path(one.file_path).parent

    def _shown(self, path: str) -> str:
        """Return the path as one short line, masked before it is cut."""
        shown = text.encodable(spelling.to_text(path))
        shown = text.one_line(masking.mask(shown) if self._project.masked else shown)
        return shown if len(shown) <= MAX_PATH_WIDTH else "…" + shown[1 - MAX_PATH_WIDTH :]


def _whole(project: Project, memories: Sequence[Memory]) -> list[Memory]:
    """Return the memories, with the bodies of those that were loaded without."""
    lacking = {one.id for one in memories if not one.content}

    def read(view: View) -> dict[str, Memory]:
        rowids = [rowid for rowid, one in view.load(bodies=False).items() if one.id in lacking]
        return {one.id: one for one in view.load(rowids).values()}

    loaded = (refreshing.read(project, read) if lacking else None) or {}
    return [loaded.get(one.id, one) for one in memories]


def _is_later(when: int, one: Memory) -> bool:
    return when > one.modified + SAME_MOMENT_SECONDS


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
