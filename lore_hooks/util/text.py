"""Make text safe to show, and measure, clip and wrap it for a terminal.

Widths are in terminal columns. When wrapping, the escape codes of colours and hyperlinks take none.
"""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence

# Control characters except tab and newline, and invisible ones that reorder or break a line.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
_HYPERLINK = r"\x1b\]8;;[^\x1b]*\x1b\\"
_ESCAPE = rf"\x1b\[[0-9;]*m|{_HYPERLINK}"
# A command in backticks is kept on one line, so that it can be copied.
_WORD = r"( *)((?:[^ `]+|`[^`]{1,60}`|`){1,100}|$)"


def printable(text: str) -> str:
    """Return the text with U+FFFD for each character that could control a terminal."""
    return text if _is_plain(text) else re.sub(_UNSAFE, "\ufffd", text)


def one_line(text: str) -> str:
    """Return the text as one printable line, with each run of white space made a single space."""
    return printable(" ".join(text.split()))


def encodable(text: str) -> str:
    """Return the text with lone surrogates, which UTF-8 cannot hold, escaped as in JSON."""
    return text.encode("utf-8", "backslashreplace").decode()


def from_file_name(name: str) -> str:
    """Return a file's name read as UTF-8 in any locale, with invalid bytes as escapes."""
    try:
        data = os.fsencode(name)
    except UnicodeEncodeError:
        return encodable(name)  # The system cannot have given this, so it is text already.
    return data.decode("utf-8", "backslashreplace")


def to_json(value: object, *, indent: int | None = None, ascii_only: bool = False) -> str:
    """Return JSON in which nothing can control a terminal or fail to encode."""
    separators = None if indent else (",", ":")
    text = json.dumps(value, ensure_ascii=ascii_only, indent=indent, separators=separators)
    if _is_plain(text):
        return text
    return encodable(re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text))


def count(number: int, singular: str, plural: str = "") -> str:
    """Return the number with its noun, such as "1 file" or "2 files"."""
    if number == 1:
        return f"{number} {singular}"
    plural = plural or f"{singular}s"
    return f"{number} {plural}"


def digest(data: str | bytes) -> str:
    """Return the first 16 hexadecimal digits of the data's SHA-256."""
    if isinstance(data, str):
        data = data.encode("utf-8", "backslashreplace")
    return hashlib.sha256(data).hexdigest()[:16]


def common_prefix_length(first: Sequence[str], second: Sequence[str]) -> int:
    """Return the number of lines that both lists begin with."""
    for position, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return position
    return min(len(first), len(second))


def clip(text: str, length: int) -> str:
    """Return the text cut to `length` characters, ending in an ellipsis if it was cut."""
    if len(text) <= length:
        return text
    return text[: length - 1].rstrip() + "…"


def clip_to_bytes(text: str, size: int) -> str:
    """Return the text cut to `size` bytes of UTF-8, ending in an ellipsis if it was cut."""
    data = text[: size + 1].encode()
    if len(data) <= size:
        return text
    return data[: max(size - len("…".encode()), 0)].decode(errors="ignore").rstrip() + "…"


def clip_to_columns(text: str, columns: int) -> str:
    """Return the text cut to `columns` terminal columns, ending in an ellipsis if it was cut."""
    length = max(columns, 1)
    while length > 1 and width(clip(text, length)) > columns:
        length -= 1
    return clip(text, length)


def width(text: str) -> int:
    """Return the number of terminal columns that the text takes."""
    if text.isascii():
        return len(text)
    columns = 0
    for char in text:
        if unicodedata.combining(char):
            continue
        columns += 2 if unicodedata.east_asian_width(char) in "WF" else 1
    return columns


def visible_width(line: str) -> int:
    """Return the number of terminal columns that the line takes, ignoring escape codes."""
    return width(_without_escapes(line))


def without_links(line: str) -> str:
    """Return the line without the escape codes of terminal hyperlinks."""
    return re.sub(_HYPERLINK, "", line)


def wrap(line: str, columns: int, indent: int) -> list[str]:
    """Wrap a line at its spaces, indenting all lines but the first. A long word is left whole."""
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


def hanging_indent(line: str, columns: int) -> int:
    """Return where the line's text begins, after any indent, bullet or aligned column."""
    start = _without_escapes(line)[: columns // 2]
    gap = start.rfind("  ")
    indent = 0 if gap == -1 else gap + 2
    if start[indent : indent + 2] in ("- ", "* "):
        indent += 2
    return width(start[:indent])


def _is_plain(text: str) -> bool:
    """Return whether the text is all printable. This saves compiling the slow `_UNSAFE` pattern."""
    return text.replace("\n", "").isprintable()


def _without_escapes(line: str) -> str:
    if "\x1b" not in line:
        return line
    return re.sub(_ESCAPE, "", line)


def _words(line: str, room: int) -> Iterator[tuple[str, str]]:
    """Yield the spaces before each word, and the word."""
    for space, word in re.findall(_WORD, line):
        if visible_width(word) > room // 2 and visible_width(word) > len(_without_escapes(word)):
            # Scripts with wide letters have no spaces, and may be broken anywhere.
            for letter in re.findall(f"{_ESCAPE}|.", word):
                yield space, letter
                space = ""
        elif word:
            yield space, word
