"""Memories that exist, but that Claude Code will not be told about."""

import os
import re
from collections.abc import Iterator, Sequence

from lore_hooks import encoding, files, memory
from lore_hooks.doctor.finding import Finding
from lore_hooks.memory import INDEX, Memory
from lore_hooks.stores import frontmatter, pointers
from lore_hooks.stores.store import Store


def find(store: Store, memories: Sequence[Memory]) -> Iterator[Finding]:
    path = pointers.index_path(store)
    lines = pointers.read_lines(path)
    loaded = pointers.loaded_lines(lines)
    if any(line.strip() for line in lines[loaded:]):
        yield Finding(
            "invisible",
            f"Claude Code loads only the first {pointers.MAX_LINES} lines or 25 KB of the index",
            "Shorten its lines, merge memories, or move facts into files of their own.",
            path,
            f"lines {loaded + 1} to {len(lines)} are not loaded",
        )
    for pointer in pointers.find(lines):
        exists = any(os.path.exists(store.folder / f"{pointer.key}.{end}") for end in ("md", "MD"))
        # Only a link is sure to mean a file in the store, and not one in the repository.
        is_link = "](" in pointer.opening or "[[" in pointer.opening
        if (
            is_link
            and not exists
            and not ("[[" in pointer.opening and memory.matching(memories, pointer.key))
        ):
            yield Finding(
                "invisible",
                "the index points to a file that does not exist",
                "Delete the line, or correct its link.",
                path,
                f"line {pointer.start + 1}: {pointer.key}.md",
            )
    facts = [one for one in memories if one.memory_type != INDEX]
    listed = {pointer.key for pointer in pointers.find(lines)}
    index = "".join(lines)
    for one in facts:
        named = rf"(?<![\w-]){re.escape(one.key)}\.(?i:md)|\[\[{re.escape(one.name)}\]\]"
        if one.key not in listed and not re.search(named, index):
            yield Finding(
                "invisible",
                "the index does not list these, so Claude Code is not told of them",
                f"Add a line `- [Title](file.md) — hook` for each to {path}.",
                one.file_path,
            )
        if fault := _frontmatter_fault(one):
            yield Finding(
                "invisible",
                "Claude Code will not recognise the frontmatter",
                f"Save it as UTF-8, with --- as its first line and the closing --- within "
                f"{frontmatter.MAX_LINES} lines.",
                one.file_path,
                fault,
            )


def _frontmatter_fault(one: Memory) -> str | None:
    try:
        data = files.read(one.file_path)
        lines = encoding.decode(data).split("\n")
    except (OSError, ValueError):
        return None  # It changed a moment ago.
    bounds = frontmatter.bounds(lines, limit=len(lines))
    if encoding.Document.of(data).codec != "utf-8":
        return "it is not UTF-8"
    if not bounds:
        unclosed = lines[0].rstrip() == "---" and frontmatter.entries(lines[1:2])
        return "it has no closing ---" if unclosed else None
    if bounds[0]:
        return "blank lines come before it"
    if bounds[1] >= frontmatter.MAX_LINES:
        return f"it closes on line {bounds[1] + 1}"
    for entry in frontmatter.entries(lines[1 : bounds[1]]):
        spelled = lines[entry.start + 1].partition(":")[0].strip("\"' ")
        if entry.key in ("name", "description", "type", "metadata") and spelled != entry.key:
            return f"write {entry.key}, not {spelled}"
    return None
