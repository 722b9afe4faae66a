"""Merge two edits of one memory, line by line.

`git merge-file` would call edits to neighbouring lines a conflict, and so it would any two edits
by Claude Code, which both set the time in the frontmatter.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from lore_hooks.memories import frontmatter
from lore_hooks.util.encoding import Document

T = TypeVar("T")
# The time that comparing takes grows faster than the number of lines.
MAX_LINES = 2000
# The frontmatter keys that Claude Code sets on every edit.
_BOOKKEEPING = r"(?i)\s*(modified|originSessionId):"


class _Edit(NamedTuple):
    """The base's lines `start:end` become `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def merge(base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """Return the file with both sides' edits, or None if the edits conflict."""
    document = Document.from_bytes(ours)
    their_lines = Document.from_bytes(theirs).lines
    if _without_bookkeeping(document.lines) == _without_bookkeeping(their_lines):
        return theirs
    if base is None:
        return None
    merged = merge_lines(Document.from_bytes(base).lines, document.lines, their_lines)
    if merged is None:
        return None
    return document.with_text("".join(line + "\n" for line in merged))


def merge_lines(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    """Return the lines with both sides' edits, or None if the edits conflict."""
    if max(map(len, (base, ours, theirs))) > MAX_LINES:
        return None
    frontmatter_end = _frontmatter_end(base)
    edits: list[_Edit] = []
    # The sort keeps theirs before ours, where both are at one place.
    for edit in sorted(_edits(base, theirs) + _edits(base, ours), key=lambda one: one.span):
        if edits and (edit.start < edits[-1].end or edit.span == edits[-1].span):
            joined = _join(edits.pop(), edit, in_frontmatter=edit.start < max(frontmatter_end, 1))
            if joined is None:
                return None
            edit = joined
        edits.append(edit)
    merged = []
    done = 0
    for start, end, lines in edits:
        merged += [*base[done:start], *lines]
        done = end
    return merged + base[done:]


def join_additions(theirs: Sequence[T], ours: Sequence[T]) -> Sequence[T]:
    """Return what both sides added at one place, theirs first."""
    # After a sync that was cut short, one side already has the other's additions.
    for longer, shorter in ((theirs, ours), (ours, theirs)):
        if is_supersequence(longer, shorter):
            return longer
    return [*theirs, *ours]


def is_supersequence(longer: Sequence[T], shorter: Sequence[T]) -> bool:
    """Return whether all of `shorter` occurs in `longer`, in the same order."""
    rest = iter(longer)
    return all(item in rest for item in shorter)


def _frontmatter_end(lines: list[str]) -> int:
    """Return the number of lines that the frontmatter takes, which is 0 if there is none."""
    _, closing = frontmatter.bounds(lines) or (0, -1)
    return closing + 1


def _without_bookkeeping(lines: list[str]) -> list[str]:
    end = _frontmatter_end(lines)
    return [line for line in lines[:end] if not re.match(_BOOKKEEPING, line)] + lines[end:]


def _edits(base: list[str], changed: list[str]) -> list[_Edit]:
    """Return one side's edits. A replacement of equal length becomes one edit for each line."""
    found = []
    matcher = SequenceMatcher(None, base, changed)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        lines = tuple(changed[new_start:new_end])
        if action == "equal":
            continue
        if end - start == len(lines):
            found += [_Edit(at, at + 1, (line,)) for at, line in enumerate(lines, start)]
        else:
            found.append(_Edit(start, end, lines))
    return found


def _join(theirs: _Edit, ours: _Edit, *, in_frontmatter: bool) -> _Edit | None:
    """Return one edit that stands for two overlapping ones, or None if they conflict."""
    if theirs == ours:
        return ours
    if theirs.span != ours.span:
        return None
    if in_frontmatter:
        if all(re.match(_BOOKKEEPING, line) for line in theirs.lines + ours.lines):
            return max(theirs, ours)
        return None
    if ours.start != ours.end:
        return None
    return ours._replace(lines=tuple(join_additions(theirs.lines, ours.lines)))
