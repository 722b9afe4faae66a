"""Faults in what memories say: paths that were deleted or moved, secrets and conflict markers."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lore_hooks import masking
from lore_hooks.doctor.finding import Finding
from lore_hooks.git import history
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.project import Project
from lore_hooks.search import terms
from lore_hooks.util import encoding, files, spelling
from lore_hooks.util.errors import LoreError

# How many characters on each side of a path are searched for a word such as "deleted".
NEARBY = 100
# Git and some file systems round their times, so closer ones do not show which came first.
SAME_MOMENT_SECONDS = 5
CONFLICT_MARKERS = "a file holds the markers of a merge that was not finished"
_MARKER = re.compile(r"(?:<{7,}|>{7,})(?: |$)")
_PATH_SIGN = re.compile(r"[/\\]|\.[A-Za-z]|file")
_GONE = re.compile(
    r"(?i)\b(deleted|removed|gone|moved|renamed|replac(ed|ing)|retired|no longer)\b(?!\.\w)"
)


def stale(project: Project, memories: Sequence[Memory]) -> Iterator[Finding]:
    if not project.layout.common_dir:
        return
    mentions = {one: _mentions(project, one) for one in memories if one.memory_type != HISTORY}
    mentioned = set().union(*mentions.values())
    # A memory's own file name is not a path in the repository.
    mentioned -= {spelling.to_path(f"{one.stem}.md") for one in memories}
    # A file that is still on disk is not stale, even if git no longer tracks it.
    absent = {path for path in mentioned if not os.path.lexists(project.top / path)}
    try:
        removed, cuts = history.removals(project.layout, absent)
    except LoreError as error:
        yield _unchecked(project, str(error))
        return
    for cut in cuts:
        yield _unchecked(project, cut)
    for one, paths in mentions.items():
        for path in sorted(paths & removed.keys()):
            removal = removed[path]
            if _already_says_so(one, paths, path, removal):
                continue
            detail = f"{removal.path} was {_what_happened(removal)} in {removal.commit}"
            move = _move(path, removal)
            # A memory that was saved after the move may mean another file of that name.
            if move and one.modified > removal.time + SAME_MOMENT_SECONDS:
                detail += ", before the memory was saved"
                move = None
            yield Finding(
                "stale",
                "a memory names a path that git history shows was deleted or moved",
                "Update the memory, or delete it with `lore forget NAME`.",
                one.file_path,
                detail,
                move=move,
            )


def _move(mention: str, removal: history.Removal) -> tuple[str, str] | None:
    """A mention that leaves out the first folders still does so, if the file stayed in them."""
    if not removal.moved_to:
        return None
    left_out = removal.path.removesuffix(mention)
    new = removal.moved_to.removeprefix(left_out)
    if "/" not in new:
        new = removal.moved_to
    return spelling.to_text(mention), spelling.to_text(new)


def _what_happened(removal: history.Removal) -> str:
    if removal.moved_to:
        return f"moved to {removal.moved_to}"
    if removal.may_have_moved:
        return "deleted or moved"
    return "deleted"


def _mentions(project: Project, one: Memory) -> set[str]:
    top = project.layout.top.strip("/") + "/"
    words = set(f"{one.description}\n{one.content}".split())
    # Most words cannot hold a path, and leaving them out first is much quicker.
    written = terms.paths(" ".join(filter(_PATH_SIGN.search, words)))
    return {spelling.to_path(path).removeprefix(top) for path in written}


def _already_says_so(one: Memory, paths: set[str], path: str, removal: history.Removal) -> bool:
    """Whether the memory itself names the new place, or says nearby that the path is gone."""
    if removal.moved_to and paths.intersection(history.suffixes(removal.moved_to)[:-1]):
        return True
    pieces = one.content.split(spelling.to_text(path))
    near = (before[-NEARBY:] + after[:NEARBY] for before, after in pairwise(pieces))
    return any(map(_GONE.search, near))


def _unchecked(project: Project, why: str) -> Finding:
    problem = "the history was not checked in full"
    return Finding("stale", problem, "", project.layout.root, why, needs_action=False)


def conflict_markers(paths: Iterable[str]) -> Iterator[Finding]:
    """Yield a finding for each file with markers. In a code block they may be an example."""
    for path in paths:
        in_code = False
        markers = []
        for number, line in enumerate(pointers.read_lines(path), 1):
            if line.lstrip().startswith(("```", "~~~")):
                in_code = not in_code
            elif _MARKER.match(line.rstrip()):
                markers.append((in_code, number))
        if markers:
            may_be_example, number = min(markers)
            yield Finding(
                "conflict",
                CONFLICT_MARKERS,
                "Keep the right side, and delete the other side and the markers.",
                path,
                f"line {number}, in a code block" if may_be_example else f"line {number}",
                needs_action=not may_be_example,
            )


def secrets(paths: Iterable[str]) -> Iterator[Finding]:
    for path in paths:
        try:
            source = encoding.decode(files.read(path))
        except (OSError, ValueError):
            continue  # The refresh has reported it.
        line = 1
        counted_to = 0
        for secret in masking.find(source):
            line += source.count("\n", counted_to, secret.start)
            counted_to = secret.start
            yield Finding(
                "secret",
                "a memory holds something shaped like a key or token",
                "Take it out of the file, and revoke it if it is real.",
                path,
                f"line {line}: {secret.kind}",
            )
