"""Add, update, remove and restore the pointers in an index, keeping all its other text.

A `folder` argument is the index's folder within the store, to which its links are relative.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import quote

from lore_hooks import masking
from lore_hooks.memories import pointers
from lore_hooks.memories.pointers import Item, Link, Pointer
from lore_hooks.util import text

MAX_SUMMARY = 150

# What links may call a memory: its path without `.md`, and its name.
Names = Collection[str]


class Entry(NamedTuple):
    """What an index should say about a memory."""

    file_name: str
    names: Names
    title: str
    summary: str | None

    @property
    def line(self) -> str:
        return pointer_line(self.title, self.file_name, self.summary)


def pointer_line(title: str, file_name: str, summary: str | None) -> str:
    """Return the index line for a memory: `- [title](file) — summary`."""
    title = re.sub(r"([\[\]\\])", r"\\\1", text.one_line(title))
    target = re.sub(r"[\s()<>%#]", lambda match: quote(match[0]), file_name)
    line = f"- [{title}]({target})"
    if summary:
        line += f" — {_shortened(summary)}"
    return line


def with_pointer(
    lines: list[str], names: Names, line: str, summary: str | None, folder: str = ""
) -> list[str]:
    """Return the lines with `line` added, or with the summary of an existing pointer updated."""
    if pointers.listed_keys(lines, folder).isdisjoint(names):
        return [*lines, line]
    for pointer in _own_pointers(lines, names, folder):
        # A pointer with more lines or table columns holds more than a summary, so it is kept.
        if summary and pointer.end == pointer.start + 1 and "|" not in pointer.opening:
            opening = pointer.opening
            if not pointer.summary:
                opening = opening.rstrip(" -—–:") + " — "
            return [*lines[: pointer.start], opening + _shortened(summary), *lines[pointer.end :]]
    return lines


def with_missing_pointers(
    lines: list[str], entries: Sequence[Entry], folder: str = ""
) -> list[str]:
    """Return the lines, with a new one for each entry that they do not list."""
    listed = pointers.listed_keys(lines, folder)
    return [*lines, *(entry.line for entry in entries if listed.isdisjoint(entry.names))]


def without_pointer(lines: list[str], names: Names, folder: str = "") -> list[str]:
    """Return the lines without the memory's pointers. Other links to it become plain text."""
    gone: set[int] = set()
    for pointer in _own_pointers(lines, names, folder):
        gone.update(range(pointer.start, pointer.end))
    by_line: dict[int, list[Link]] = {}
    for link in pointers.find_links(lines, folder):
        if link.key in names:
            by_line.setdefault(link.line, []).append(link)
    edited = list(lines)
    listings = pointers.listings(lines, folder)
    for at, links in by_line.items():
        items = listings.get(at, [])
        if any(item.summary for item in items) and len(links) < len(items):
            edited[at] = _without_items(lines[at], items, names)
        else:
            edited[at] = _unlinked(lines[at], links)
    return [line for at, line in enumerate(edited) if at not in gone]


def with_pointer_from(earlier: list[str], lines: list[str], names: Names) -> list[str]:
    """Return the lines with one memory's pointer restored from an earlier index."""
    return with_pointers_from(earlier, lines, [names])


def with_pointers_from(
    earlier: list[str], lines: list[str], memories: Sequence[Names], folder: str = ""
) -> list[str]:
    """Return the lines with the memories' pointers worded and placed as in an earlier index."""
    if without_pointer(earlier, {name for names in memories for name in names}, folder) == lines:
        return earlier
    current = _first_pointers(lines, memories, folder)
    replaced = {}
    missing = {}
    for memory, old in _first_pointers(earlier, memories, folder).items():
        if memory in current:
            replaced[current[memory].start] = current[memory].end, earlier[old.start : old.end]
        else:
            missing[old.start] = earlier[old.start : old.end]
    inserted = _insertion_points(earlier, lines, missing)
    result = []
    skip_to = 0
    for at in range(len(lines) + 1):
        result += inserted.get(at, [])
        if at in replaced:
            skip_to, block = replaced[at]
            result += block
        elif at >= skip_to:
            result += lines[at : at + 1]
    return result


def _shortened(description: str) -> str:
    """Return the description as one line of at most `MAX_SUMMARY` characters."""
    summary = text.one_line(description)
    if len(summary) <= MAX_SUMMARY:
        return summary
    # A secret that is cut short, or cut off from what follows it, could no longer be masked.
    secrets = masking.find_secrets(summary)
    if secrets:
        summary = summary[: secrets[0].start] + "…"
    return text.clip(summary, MAX_SUMMARY)


def _own_pointers(lines: list[str], names: Names, folder: str) -> list[Pointer]:
    """Return the memory's pointers, except those that share a line with a link to another."""
    shared = {link.line for link in pointers.find_links(lines, folder) if link.key not in names}
    return [
        pointer
        for pointer in pointers.find_pointers(lines, folder)
        if pointer.key in names and shared.isdisjoint(range(pointer.start, pointer.end))
    ]


def _without_items(line: str, items: list[Item], names: Names) -> str:
    """Drop the memory's links from a line that lists several, each with its summary."""
    ends = [item.link.start for item in items[1:]] + [len(line)]
    pieces = [line[: items[0].link.start]]
    for item, end in zip(items, ends, strict=True):
        if item.link.key not in names:
            pieces.append(line[item.link.start : end])
    if items[-1].link.key in names:
        pieces[-1] = pieces[-1].rstrip(pointers.BREAKS + " ")
    return "".join(pieces)


def _unlinked(line: str, links: list[Link]) -> str:
    """Return the line with each of these links replaced by its title."""
    pieces = []
    done = 0
    for link in links:
        # Copy the title from the line itself, which may be in another encoding.
        at = link.start + len("[[" if link.is_reference else "[")
        pieces += [line[done : link.start], line[at : at + len(link.title)]]
        done = link.end
    return "".join(pieces) + line[done:]


def _first_pointers(lines: list[str], memories: Sequence[Names], folder: str) -> dict[int, Pointer]:
    """Return each memory's first pointer that has its lines to itself, by the memory's position."""
    owners = {name: position for position, names in enumerate(memories) for name in names}
    linked: dict[int, set[int | None]] = {}
    for link in pointers.find_links(lines, folder):
        linked.setdefault(link.line, set()).add(owners.get(link.key))
    found: dict[int, Pointer] = {}
    for pointer in pointers.find_pointers(lines, folder):
        owner = owners.get(pointer.key)
        own_lines = range(pointer.start, pointer.end)
        if owner is not None and all(linked.get(at, set()) <= {owner} for at in own_lines):
            found.setdefault(owner, pointer)
    return found


def _insertion_points(
    earlier: list[str], lines: list[str], blocks: dict[int, list[str]]
) -> dict[int, list[str]]:
    """Return the blocks of `earlier` by the position in `lines` before which they go.

    Each goes below the nearest line that was above it and is still there.
    """
    positions = {line: at for at, line in reversed(list(enumerate(lines))) if line.strip()}
    places: dict[int, list[str]] = {}
    place = None
    for at, line in enumerate(earlier):
        if at in blocks:
            place = min(at, len(lines)) if place is None else place
            places.setdefault(place, []).extend(blocks[at])
        elif place is not None and lines[place : place + 1] == [line]:
            place += 1
        elif line in positions:
            place = positions[line] + 1
    return places
