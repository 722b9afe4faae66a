"""Merge two edits of `MEMORY.md`. A pointer is known by what it points to, a line by its text."""

from collections import Counter
from collections.abc import Mapping

from lore_hooks.memories import pointers

# A pointer's target or a line's text, and how many like it came before.
_Key = tuple[str, str, int]
_Entries = dict[_Key, list[str]]


def merge(
    base: list[str], ours: list[str], theirs: list[str], copies: Mapping[str, str]
) -> list[str]:
    """`copies` names the file that our side of each conflicting note went to."""
    old, own, other = _entries(base), _entries(ours), _entries(theirs)
    # What only we have goes below the entry that it follows here, and below their additions.
    added_below: dict[_Key | None, list[str]] = {}
    above = None
    for key, lines in own.items():
        if key in other:
            above = key
        elif lines != old.get(key):
            added_below.setdefault(above, []).extend(lines)

    merged = []
    waiting = added_below.get(None, [])
    for key, lines in other.items():
        if key in own:
            merged += waiting
            waiting = added_below.get(key, [])
        merged += _choose(old.get(key), own.get(key), lines, key[0], copies)
    return merged + waiting


def _choose(
    old: list[str] | None,
    own: list[str] | None,
    other: list[str],
    target: str,
    copies: Mapping[str, str],
) -> list[str]:
    if other == old:
        return own or []
    if not own or own in (old, other):
        return other
    name = f"{target}.md"
    return other + [line.replace(name, copies.get(name, name)) for line in own]


def _entries(lines: list[str]) -> _Entries:
    by_start = {pointer.start: pointer for pointer in pointers.find(lines)}
    seen: Counter[tuple[str, str]] = Counter()
    found = {}
    at = 0
    while at < len(lines):
        known_by = ("", lines[at])
        end = at + 1
        if at in by_start:
            known_by = (by_start[at].key, "")
            end = by_start[at].end
        key = (*known_by, seen[known_by])
        found[key] = lines[at:end]
        seen[known_by] += 1
        at = end
    return found
