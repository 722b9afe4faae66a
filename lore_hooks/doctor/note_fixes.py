"""A note's bytes with the faults mended that have one right answer."""

import re
from collections.abc import Mapping

from lore_hooks.memories import frontmatter
from lore_hooks.util import encoding, system
from lore_hooks.util.encoding import Document

KEYS = ("name", "description", "type", "metadata")
_KNOWN_KEYS = {*KEYS, "paths", "originsessionid"}
_PATH = r"[\w.@+~/-]+"


def with_readable_frontmatter(data: bytes) -> bytes:
    document = Document.of(data)
    # Windows-1252 stays, because it is only a guess.
    if document.is_wide:
        document = Document.of(document.original.encode())
    # With their ends, so that each line keeps its own.
    lines = encoding.split_lines(document.original)
    opening = next((at for at, line in enumerate(lines) if line.strip()), 0)
    mended = _closed(lines[opening:])
    bounds = frontmatter.bounds(mended)
    if bounds:
        _, closing = bounds
        mended[1:closing] = _respelled(mended[1:closing])
        lines = mended
    return document.encode("".join(lines))


def _closed(lines: list[str]) -> list[str]:
    """Add the closing `---` if known keys run up to a blank line, and prose follows it."""
    if not lines or lines[0].rstrip() != "---" or frontmatter.bounds(lines, len(lines)):
        return lines
    end = next((at for at, line in enumerate(lines) if not line.strip()), 0)
    outer = [line for line in lines[1:end] if not line[0].isspace()]
    keys = [entry.key for entry in frontmatter.entries(outer)]
    if not keys or len(keys) < len(outer) or not _KNOWN_KEYS.issuperset(keys):
        return lines
    following = next((line for line in lines[end:] if line.strip()), "")
    if following[:1].isspace() or frontmatter.entries([following]):
        return lines
    line_end = lines[0][len(lines[0].rstrip("\r\n")) :]
    return [*lines[:end], f"---{line_end}", *lines[end:]]


def _respelled(head: list[str]) -> list[str]:
    entries = frontmatter.entries(head)
    keys = [entry.key for entry in entries]
    lines = list(head)
    for entry in entries:
        # Of `Name` and `name`, only the author knows which is meant.
        if entry.key in KEYS and keys.count(entry.key) == 1:
            line = lines[entry.start]
            lines[entry.start] = re.sub(r"\w+", entry.key, line, count=1)
    return lines


def with_new_paths(data: bytes, moves: Mapping[str, str], top: str) -> bytes:
    """Only whole paths change, so `old.py.bak` and a URL that ends in `old.py` stay."""
    document = Document.of(data)
    # A name with a space or a quote in it could break a command, or the frontmatter.
    moves = {old: new for old, new in moves.items() if re.fullmatch(_PATH, new)}

    def moved(match: re.Match[str]) -> str:
        written = match[0].rstrip(".-")
        path = written.removeprefix(system.with_slashes(f"{top}/")).removeprefix("./")
        before = match.string[max(match.start() - 6, 0) : match.start()]
        # `v1.0:src/old.py` is the file as it was then, and a note's name is no path.
        if path not in moves or before.endswith((":", "\\", "name: ")):
            return match[0]
        return written.removesuffix(path) + moves[path] + match[0][len(written) :]

    return document.encode(re.sub(_PATH, moved, document.original))
