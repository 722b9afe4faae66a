"""Find memories that exist, but that Claude Code will not be told about."""

import os
from collections.abc import Iterator, Sequence

from lore_hooks.agents import shared
from lore_hooks.doctor.finding import Finding
from lore_hooks.memories import frontmatter, memory, pointers
from lore_hooks.memories.memory import INDEX, Memory
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import encoding, files

UNLISTED = "the index does not list these, so Claude Code is not told of them"
NOT_UTF_8 = "it is not UTF-8"
BAD_FRONTMATTER = "Claude Code will not recognise the frontmatter"

# Claude Code recognises these keys only in lower case.
FRONTMATTER_KEYS = ("name", "description", "type", "metadata")


def find_invisible(store: Store, memories: Sequence[Memory]) -> Iterator[Finding]:
    """Yield a finding for each fault that hides memories of this store from Claude Code."""
    if store.switched_off_by:
        yield Finding(
            "off",
            "Claude Code's memory is switched off, so it neither loads nor saves these memories",
            "Switch it on again, or run `lore connect claude` to have lore show it the memories.",
            "",
            f"switched off by {store.switched_off_by}",
            needs_action=False,
        )
    path = pointers.index_path(store)
    indexes = pointers.index_files(store)
    lines = indexes[pointers.INDEX_FILE]
    is_unreadable = not lines and os.path.isfile(path) and os.path.getsize(path) > 0
    loaded = pointers.loaded_lines(lines)
    if any(line.strip() for line in lines[loaded:]):
        yield Finding(
            "invisible",
            f"Claude Code loads only the first {pointers.LIMITS} of the index",
            "Shorten its lines, merge memories, or move pointers to an index that it links to.",
            path,
            f"lines {loaded + 1} to {len(lines)} are not loaded",
        )
    for name, own_lines in indexes.items():
        for link in dangling_pointers(store, name, own_lines, memories):
            yield Finding(
                "invisible",
                "the index points to a file that does not exist",
                "Delete the line, or correct its link.",
                str(store.folder / name),
                f"line {link.line + 1}: {link.key}.md",
            )
    facts = [one for one in memories if one.memory_type != INDEX]
    listed = pointers.listed_in(store, indexes)
    for one in facts:
        # An index that cannot be read is reported once, by the refresh.
        if not is_unreadable and listed.isdisjoint((one.key, one.name)):
            yield Finding(
                "invisible",
                UNLISTED,
                f"Add a line `- [Title](file.md) — hook` for each to {path}.",
                one.file_path,
            )
        fault = _frontmatter_fault(one)
        if fault:
            yield Finding(
                "invisible",
                BAD_FRONTMATTER,
                f"Save it as UTF-8, with --- as its first line and the closing --- within "
                f"{frontmatter.MAX_LINES} lines.",
                one.file_path,
                fault,
            )


def find_ignored_settings(project: Project) -> Iterator[Finding]:
    """Yield a finding for each `autoMemoryDirectory` that has no effect."""
    for path, reason, is_mistake in shared.ignored_directory_settings(project):
        yield Finding(
            "setting",
            "Claude Code ignores an autoMemoryDirectory",
            "Correct the setting, or remove it." if is_mistake else "",
            str(path),
            reason,
            needs_action=is_mistake,
        )


def dangling_pointers(
    store: Store, name: str, lines: list[str], memories: Sequence[Memory]
) -> list[pointers.Link]:
    """Return the links in the index `name` that lead to no file."""
    return [
        link
        for link in pointers.find_links(lines, pointers.folder_of(name))
        if not pointers.linked_file(store, name, link.key)
        and not (link.is_reference and memory.matching(memories, link.title))
    ]


def _frontmatter_fault(one: Memory) -> str | None:
    """Return why Claude Code will not recognise a memory's frontmatter, or None if it will."""
    try:
        data = files.read(one.file_path)
        lines = encoding.decode(data).split("\n")
    except (OSError, ValueError):
        return None  # It changed a moment ago.
    bounds = frontmatter.bounds(lines, limit=len(lines))
    if encoding.Document.from_bytes(data).is_wide:
        return NOT_UTF_8
    if not bounds:
        unclosed = lines[0].rstrip() == "---" and frontmatter.entries(lines[1:2])
        return "it has no closing ---" if unclosed else None
    opening, closing = bounds
    if opening > 0:
        return "blank lines come before it"
    if closing >= frontmatter.MAX_LINES:
        return f"it closes on line {closing + 1}"
    for entry in frontmatter.entries(lines[1:closing]):
        spelled = lines[entry.start + 1].partition(":")[0].strip("\"' ")
        if entry.key in FRONTMATTER_KEYS and spelled != entry.key:
            return f"write {entry.key}, not {spelled}"
    return None
