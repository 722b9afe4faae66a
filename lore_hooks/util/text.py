"""Make text safe to show and short enough to fit.

Wrap a line at its spaces, by terminal columns. Colours and links take up none.
"""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator

# Control characters but tab and newline, and invisible ones that reorder or break a line.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


_LINK = r"\x1b\]8;;[^\x1b]*\x1b\\"
_ESCAPE = rf"\x1b\[[0-9;]*m|{_LINK}"
# A command in backticks is kept on one line, so that it can be copied.
_WORD = r"( *)((?:[^ `]+|`[^`]{1,60}`|`){1,100}|$)"


def _is_plain(text: str) -> bool:
    """A quick check, so that the slow `_UNSAFE` pattern is rarely compiled."""
    return text.replace("\n", "").isprintable()


def printable(text: str) -> str:
    if _is_plain(text):
        return text
    return re.sub(_UNSAFE, "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def encodable(text: str) -> str:
    """Escape what UTF-8 cannot hold, in the way that JSON does."""
    return text.encode("utf-8", "backslashreplace").decode()


def from_file_name(name: str) -> str:
    """A file's name read as UTF-8 in any locale, with other bytes spelled out."""
    try:
        data = os.fsencode(name)
    except UnicodeEncodeError:
        return encodable(name)  # The system cannot have given this, so it is text already.
    return data.decode("utf-8", "backslashreplace")


def clip(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: length - 1].rstrip() + "…"


def width(text: str) -> int:
    """Terminal columns."""
    if text.isascii():
        return len(text)
    columns = 0
    for char in text:
        if unicodedata.combining(char):
            continue
        if unicodedata.east_asian_width(char) in "WF":
            columns += 2
        else:
            columns += 1
    return columns


def clip_to_columns(text: str, columns: int) -> str:
    """Clip to a number of terminal columns."""
    length = max(columns, 1)
    while length > 1 and width(clip(text, length)) > columns:
        length -= 1
    return clip(text, length)


def count(number: int, singular: str, plural: str = "") -> str:
    if number == 1:
        return f"{number} {singular}"
    plural = plural or f"{singular}s"
    return f"{number} {plural}"


def to_json(value: object, *, indent: int | None = None, ascii_only: bool = False) -> str:
    """JSON in which nothing can steer a terminal or fail to encode."""
    separators = None
    if not indent:
        separators = (",", ":")
    text = json.dumps(value, ensure_ascii=ascii_only, indent=indent, separators=separators)
    if _is_plain(text):
        return text
    return encodable(re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text))


def digest(data: str | bytes) -> str:
    if isinstance(data, str):
        data = data.encode("utf-8", "backslashreplace")
    return hashlib.sha256(data).hexdigest()[:16]


def _without_escapes(line: str) -> str:
    if "\x1b" not in line:
        return line
    return re.sub(_ESCAPE, "", line)


def without_links(line: str) -> str:
    return re.sub(_LINK, "", line)


def visible_width(line: str) -> int:
    return width(_without_escapes(line))


def wrap(line: str, columns: int, indent: int) -> list[str]:
    """The lines after the first are indented. A long path or address is left whole."""
    if visible_width(line) <= columns:
        return [line]
    lines = []
    current = ""
    used = 0
    for space, word in _words(line, columns - indent):
        needed = len(space) + visible_width(word)
        if used + needed > columns and used > indent and visible_width(word):
            lines.append(current)
            current = " " * indent + word
            used = visible_width(current)
        else:
            current += space + word
            used += needed
    return [*lines, current]


def _words(line: str, room: int) -> Iterator[tuple[str, str]]:
    """Each word, with the spaces before it."""
    for space, word in re.findall(_WORD, line):
        if visible_width(word) > room // 2 and visible_width(word) > len(_without_escapes(word)):
            # Scripts with wide letters have no spaces, and may be broken anywhere.
            for letter in re.findall(f"{_ESCAPE}|.", word):
                yield space, letter
                space = ""
        elif word:
            yield space, word


def hanging_indent(line: str, columns: int) -> int:
    """Where the line's text begins: after its indent, its bullet or its last aligned column."""
    start = _without_escapes(line)[: columns // 2]
    gap = start.rfind("  ")
    indent = 0
    if gap != -1:
        indent = gap + 2
    if start[indent : indent + 2] in ("- ", "* "):
        indent += 2
    return width(start[:indent])
