"""`MEMORY.md`: lines that point to memories, and whatever else people put there."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks import encoding, files
from lore_hooks.stores.store import Store

INDEX_FILE = "MEMORY.md"
# What Claude Code loads of it.
MAX_LINES = 200
MAX_BYTES = 25_000

_BULLET = r"\s*(?:[-*+|]|\d+[.)])"
_POINTER = re.compile(
    rf"(?P<lead>(?:{_BULLET}\s+|\s*(?=\[))(?:[^\w\s\[`]{{1,4}}\s?)?)(?:"
    r"\[(?P<title>(?:[^\[\]\\]|\\.|\[[^\[\]]*\])*)\]"
    r"\(<?(?P<link>(?!\w+://)(?:[^()<>]|\([^()]*\))+?\.(?i:md))(?:#[^()]*)?>?\)"
    r"|\[\[(?P<wiki>[^\[\]|]+)\]\]"
    r"|`?(?P<bare>[\w./-]+\.(?i:md))`?(?=[*_]*(?:\s+[-—–|]|:|\s*$))"
    r")[*_]*(?P<separator>[ \t]*[-—–:|]*[ \t]*)"
)


class Pointer(NamedTuple):
    """A pointer on the lines `start:end`. `key` is its file's path in the store, without `.md`."""

    key: str
    title: str
    hook: str
    start: int
    end: int
    # The first line up to where the hook begins.
    opening: str


def is_index(key: str) -> bool:
    return key.upper() == "MEMORY"


def index_path(store: Store) -> str:
    return f"{store.folder}/{INDEX_FILE}"


def read_lines(path: str) -> list[str]:
    """An index's lines, or none if it cannot be read, which the scan has reported."""
    try:
        return encoding.split_lines(encoding.decode(files.read(path)))
    except (OSError, ValueError):
        return []


def _without_comments(lines: Sequence[str]) -> list[str]:
    text = "\n".join(line.rstrip("\r\n") for line in lines)
    comment = r"(?ms)^[ \t]*<!--.*?(?:-->|\Z)"
    return re.sub(comment, lambda match: "\n" * match[0].count("\n"), text).split("\n")


def find(lines: Sequence[str]) -> list[Pointer]:
    visible = _without_comments(lines)
    found = []
    for start, line in enumerate(visible):
        if match := _POINTER.match(line):
            end = start + 1
            while end < len(visible) and _continues(visible[end], line):
                end += 1
            hook = " ".join([line[match.end() :], *visible[start + 1 : end]])
            title = re.sub(r"\\(.)", r"\1", match["title"] or "")
            hook = " ".join(hook.split()).rstrip("| ")
            found.append(Pointer(_key(match), title, hook, start, end, match[0]))
    return found


def _continues(line: str, pointer: str) -> bool:
    """Whether this is the wrapped rest of the pointer above."""
    deeper = len(line) - len(line.lstrip()) > len(pointer) - len(pointer.lstrip())
    return deeper and bool(line.strip()) and not re.match(_BULLET + r"\s|\s*\[", line)


def _key(match: re.Match[str]) -> str:
    target = match["link"] or match["bare"] or match["wiki"]
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target)
    return re.sub(r"(?i)\.md$", "", posixpath.normpath(target.strip()))


def own_facts(lines: Sequence[str]) -> dict[int, str]:
    """The lines that are not pointers, headings, rules or comments, by position."""
    visible = _without_comments(lines)
    taken = {at for pointer in find(lines) for at in range(pointer.start, pointer.end)}
    for at, line in enumerate(visible):
        if re.fullmatch(r"={3,}|-{3,}|\|[-:| ]+", line.strip()):
            taken.add(at - 1)  # An underlined heading, or a table's header.
    return {
        at: line
        for at, line in enumerate(visible)
        if at not in taken
        and re.search(r"[^\W_]", line)
        and not re.match(r"\s*(#+(\s|$)|\*\*[^*]+\*\*:?\s*$)", line)
    }


def loaded_lines(lines: Sequence[str]) -> int:
    """How many of the lines reach Claude Code's prompt."""
    size = 0
    for at, line in enumerate(lines[:MAX_LINES]):
        size += len(line.encode("utf-8", "replace"))
        if size > MAX_BYTES:
            return at
    return min(len(lines), MAX_LINES)
