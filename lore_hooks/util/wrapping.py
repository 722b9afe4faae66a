"""Wrap a line at its spaces, by terminal columns. Colours and links take up none."""

import re
from collections.abc import Iterator

from lore_hooks.util import text

_LINK = r"\x1b\]8;;[^\x1b]*\x1b\\"
_ESCAPE = rf"\x1b\[[0-9;]*m|{_LINK}"
# A command in backticks is kept on one line, so that it can be copied.
_WORD = r"( *)((?:[^ `]+|`[^`]{1,60}`|`){1,100}|$)"


def without_escapes(line: str) -> str:
    if "\x1b" not in line:
        return line
    return re.sub(_ESCAPE, "", line)


def without_links(line: str) -> str:
    return re.sub(_LINK, "", line)


def width(line: str) -> int:
    return text.width(without_escapes(line))


def wrap(line: str, columns: int, indent: int) -> list[str]:
    """The lines after the first are indented. A long path or address is left whole."""
    if width(line) <= columns:
        return [line]
    lines = []
    current = ""
    used = 0
    for space, word in _words(line, columns - indent):
        needed = len(space) + width(word)
        if used + needed > columns and used > indent and width(word):
            lines.append(current)
            current = " " * indent + word
            used = width(current)
        else:
            current += space + word
            used += needed
    return [*lines, current]


def _words(line: str, room: int) -> Iterator[tuple[str, str]]:
    """Each word, with the spaces before it."""
    for space, word in re.findall(_WORD, line):
        if width(word) > room // 2 and width(word) > len(without_escapes(word)):
            # Scripts with wide letters have no spaces, and may be broken anywhere.
            for letter in re.findall(f"{_ESCAPE}|.", word):
                yield space, letter
                space = ""
        elif word:
            yield space, word


def hanging_indent(line: str, columns: int) -> int:
    """Where the line's text begins: after its indent, its bullet or its last aligned column."""
    start = without_escapes(line)[: columns // 2]
    gap = start.rfind("  ")
    indent = 0
    if gap != -1:
        indent = gap + 2
    if start[indent : indent + 2] in ("- ", "* "):
        indent += 2
    return text.width(start[:indent])
