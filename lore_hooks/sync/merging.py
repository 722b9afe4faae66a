"""Merge a store with the remote's, against what both had at the last sync."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from lore_hooks.memories import frontmatter, index_edits, parser, pointers
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.sync import index_merge, line_merge
from lore_hooks.util import encoding, text
from lore_hooks.util.encoding import Document
from lore_hooks.writer import compose

T = TypeVar("T")
# The contents of a store's files, by their relative paths.
Files = dict[str, bytes]


@dataclass
class Merged:
    """The result of merging two versions of a store."""

    files: Files = field(default_factory=dict)
    # For each memory in conflict, the file that holds our text. Their text keeps the name.
    copies: dict[str, str] = field(default_factory=dict)
    # The memories that one side deleted and the other edited.
    revived: list[str] = field(default_factory=list)


def merge_dicts(
    base: Mapping[str, T], ours: Mapping[str, T], theirs: Mapping[str, T]
) -> dict[str, T]:
    """Return a three-way merge, in which each key has the value of the side that changed it.

    If both sides changed a key, their value wins, unless they deleted it.
    """
    merged = {}
    for key in sorted(ours.keys() | theirs.keys()):
        value = theirs.get(key)
        if value == base.get(key) or (value is None and ours.get(key) != base.get(key)):
            value = ours.get(key)
        if value is not None:
            merged[key] = value
    return merged


def merge_stores(
    base: Files, ours: Files, theirs: Files, restored: list[str], index_files: Collection[str] = ()
) -> Merged:
    """Return the merged store. `index_files` are the further indexes that MEMORY.md links to."""
    merged = Merged(merge_dicts(base, ours, theirs))
    for name in sorted(merged.files.keys() - {INDEX_FILE}):
        if name in ours and name in theirs:
            sides = base.get(name), ours[name], theirs[name]
            if _all_differ(*sides) and name in index_files:
                merged.files[name] = _merge_linked_index(*sides)
            elif _all_differ(*sides):
                _merge_memory(merged, name, *sides)
        elif name in base:
            merged.revived.append(name)
    _merge_index(merged, base, ours, theirs, restored)
    return merged


def original_of(key: str) -> str | None:
    """Return the key or id that a conflict copy was made from, or None for any other memory."""
    match = re.fullmatch(r"(.+)-conflict-[0-9a-f]{6}(?:-2)*", key)
    return match[1] if match else None


def _all_differ(*sides: bytes | None) -> bool:
    return len(set(sides)) == len(sides)


def _merge_linked_index(base: bytes | None, ours: bytes, theirs: bytes) -> bytes:
    """Return the merge of an index other than MEMORY.md, with the edits of both sides."""
    # A conflict copy would give the store two live indexes.
    heads, bodies = zip(*map(_split_frontmatter, (base, ours, theirs)), strict=True)
    head = heads[1] if heads[2] == heads[0] else heads[2]
    return _encode(
        Document.from_bytes(theirs), head + index_merge.merge(bodies[0], bodies[1], bodies[2], {})
    )


def _split_frontmatter(data: bytes | None) -> tuple[list[str], list[str]]:
    whole = _lines(data)
    bounds = frontmatter.bounds(whole)
    end = bounds[1] + 1 if bounds else 0
    return whole[:end], whole[end:]


def _merge_memory(
    merged: Merged, name: str, base: bytes | None, ours: bytes, theirs: bytes
) -> None:
    """Merge both edits of a memory into `merged`, or add a conflict copy with our text."""
    both = line_merge.merge(base, ours, theirs)
    if both is not None:
        merged.files[name] = both
        return
    # The copy is named after its text, so that a sync that is run again makes the same file.
    ending = f"-conflict-{text.digest(ours)[:6]}"
    copy = compose.with_name_suffix(ours, ending)
    while merged.files.get(f"{name[:-3]}{ending}.md", copy) != copy:
        ending += "-2"
    merged.copies[name] = f"{name[:-3]}{ending}.md"
    merged.files[merged.copies[name]] = copy


def _merge_index(
    merged: Merged, base: Files, ours: Files, theirs: Files, restored: list[str]
) -> None:
    """Merge MEMORY.md, and add pointers to revived and restored memories and conflict copies."""
    old, own, other = (side.get(INDEX_FILE) for side in (base, ours, theirs))
    document = Document.from_bytes(merged.files.get(INDEX_FILE, b""))
    result = document.lines
    if _all_differ(old, own, other):
        result = index_merge.merge(_lines(old), _lines(own), _lines(other), merged.copies)
    for name in merged.revived + restored:
        holder = own if name in ours else other
        if name[:-3] not in pointers.listed_keys(result):
            result = index_edits.with_pointer_from(_lines(holder), result, [name[:-3]])
    for name in merged.copies.values():
        result = _with_pointer(result, name, merged.files[name])
    if result != document.lines:
        merged.files[INDEX_FILE] = _encode(document, result)
        if not result:
            del merged.files[INDEX_FILE]


def _lines(data: bytes | None) -> list[str]:
    return Document.from_bytes(data or b"").lines


def _encode(document: Document, result: list[str]) -> bytes:
    """Return the lines as bytes, in the document's encoding and with its line endings."""
    return document.with_text("".join(line + "\n" for line in result))


def _with_pointer(index: list[str], name: str, data: bytes) -> list[str]:
    """Return the index with a pointer to this file, or unchanged if the file is not a memory."""
    try:
        memory = parser.parse(name[:-3], encoding.decode(data))
    except ValueError:
        memory = None
    if not memory:
        return index
    line = index_edits.pointer_line(memory.name, name, memory.description)
    return index_edits.with_pointer(index, [name[:-3]], line, None)
