"""Edit `MEMORY.md`, keeping all of it that is not the pointer in question."""

import os
import re
import time
from collections.abc import Callable, Collection
from typing import BinaryIO
from urllib.parse import quote

from lore_hooks.memories import pointers
from lore_hooks.memories.pointers import Item, Link, Pointer
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import encoding, files, masking, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer.paths import check_contained

MAX_SUMMARY = 150
MAX_ATTEMPTS = 10
# How long an agent may take between opening the index and appending its line.
LATE_LINE_SECONDS = 0.05

# Lines without their ends go in, and come out.
Edit = Callable[[list[str]], list[str]]
# What links may call a memory: its path without `.md`, and its name.
Names = Collection[str]


def pointer_line(title: str, file_name: str, summary: str | None) -> str:
    title = re.sub(r"([\[\]\\])", r"\\\1", text.one_line(title))
    target = re.sub(r"[\s()<>%#]", lambda match: quote(match[0]), file_name)
    return f"- [{title}]({target})" + (f" — {_summary(summary)}" if summary else "")


def _summary(description: str) -> str:
    summary = text.one_line(description)
    if len(summary) <= MAX_SUMMARY:
        return summary
    # A secret that is cut short, or cut off from what follows it, could no longer be masked.
    secrets = masking.find(summary)
    if secrets:
        summary = summary[: secrets[0].start] + "…"
    return text.clip(summary, MAX_SUMMARY)


def _own_pointers(lines: list[str], names: Names) -> list[Pointer]:
    """The memory's pointers, but for those that share their lines with another's link."""
    shared = {link.line for link in pointers.links(lines) if link.key not in names}
    return [
        pointer
        for pointer in pointers.find(lines)
        if pointer.key in names and shared.isdisjoint(range(pointer.start, pointer.end))
    ]


def with_pointer(lines: list[str], names: Names, line: str, summary: str | None) -> list[str]:
    """Add `line`, or give a plain pointer that is there the new summary under its own title."""
    if pointers.listed(lines).isdisjoint(names):
        return [*lines, line]
    for pointer in _own_pointers(lines, names):
        # Further lines or columns hold more than a summary.
        if summary and pointer.end == pointer.start + 1 and "|" not in pointer.opening:
            opening = (
                pointer.opening if pointer.summary else pointer.opening.rstrip(" -—–:") + " — "
            )
            return [*lines[: pointer.start], opening + _summary(summary), *lines[pointer.end :]]
    return lines


def without_pointer(lines: list[str], names: Names) -> list[str]:
    """Drop the memory's own pointers. In any other line, only its link becomes plain text."""
    gone = {at for one in _own_pointers(lines, names) for at in range(one.start, one.end)}
    by_line: dict[int, list[Link]] = {}
    for link in pointers.links(lines):
        if link.key in names:
            by_line.setdefault(link.line, []).append(link)
    edited = list(lines)
    listings = pointers.listings(lines)
    for at, links in by_line.items():
        items = listings.get(at, [])
        if any(item.summary for item in items) and len(links) < len(items):
            edited[at] = _without_items(lines[at], items, names)
        else:
            edited[at] = _unlinked(lines[at], links)
    return [line for at, line in enumerate(edited) if at not in gone]


def _without_items(line: str, items: list[Item], names: Names) -> str:
    """Where each link has words of its own, they go with it."""
    ends = [item.link.start for item in items[1:]] + [len(line)]
    pieces = [line[: items[0].link.start]]
    for item, end in zip(items, ends, strict=True):
        if item.link.key not in names:
            pieces.append(line[item.link.start : end])
    if items[-1].link.key in names:
        pieces[-1] = pieces[-1].rstrip(pointers.BREAKS + " ")
    return "".join(pieces)


def _unlinked(line: str, links: list[Link]) -> str:
    pieces = []
    done = 0
    for link in links:
        pieces += [line[done : link.start], link.title]
        done = link.end
    return "".join(pieces) + line[done:]


def with_pointer_from(earlier: list[str], lines: list[str], names: Names) -> list[str]:
    """Put back the pointer that an earlier index had, in its old wording and place."""
    if without_pointer(earlier, names) == lines:
        return earlier
    for old in _own_pointers(earlier, names)[:1]:
        block, now = earlier[old.start : old.end], _own_pointers(lines, names)
        if now:
            return [*lines[: now[0].start], *block, *lines[now[0].end :]]
        present = set(lines)
        above = next((line for line in reversed(earlier[: old.start]) if line in present), None)
        at = lines.index(above) + 1 if above else min(old.start, len(lines))
        return [*lines[:at], *block, *lines[at:]]
    return lines


def check(store: Store) -> bytes:
    """The index. Called first, so that nothing is written if it could not be edited."""
    path = pointers.index_path(store)
    check_contained(store, path)
    try:
        encoding.decode(data := files.read_if_present(path) or b"")
        Document.of(data)
    except ValueError:
        raise LoreError(f"{path} is not text, so nothing was changed. Mend it first.") from None
    return data


def edit(store: Store, change: Edit) -> None:
    path = pointers.index_path(store)
    for _ in range(MAX_ATTEMPTS):
        before = files.read_if_present(path) or b""
        document = Document.of(before)
        after = document.with_text("".join(line + "\n" for line in change(document.lines)))
        if after == before:
            return
        if _save(path, before, after):
            return
    raise LoreError(f"{path} keeps changing. Try again when the other writer is done.")


def _save(path: str, before: bytes, after: bytes) -> bool:
    """False if the file is no longer as it was `before`. Agents take no lock of ours."""
    if not os.path.exists(path):
        return files.replace(path, after, expected=b"")
    with open(path, "rb") as old:
        if old.read() != before:
            return False
        if after.startswith(before):
            files.append(path, after[len(before) :])
            return True
        if not files.replace(path, after, expected=before):
            return False
        if not os.path.samestat(os.fstat(old.fileno()), os.stat(path)):
            _carry_over(old, path)
    if not os.path.getsize(path) and not os.path.islink(path):
        os.unlink(path)
    return True


def _carry_over(old: BinaryIO, path: str) -> None:
    """An agent that opened the index before it was replaced appends to the old file."""
    time.sleep(LATE_LINE_SECONDS)
    late = old.read()
    if late:
        files.append(path, late)


def warn_if_unloaded(project: Project, store: Store, keys: Collection[str]) -> None:
    path = pointers.index_path(store)
    lines = pointers.read_lines(path)
    loaded = pointers.listed(lines[: pointers.loaded_lines(lines)])
    if late := sorted(pointers.listed(lines).intersection(keys) - loaded):
        project.warn(
            f"the pointer to {late[0]} is past the {pointers.MAX_LINES} lines or 25 KB of {path} "
            "that Claude Code loads. Shorten that file."
        )
