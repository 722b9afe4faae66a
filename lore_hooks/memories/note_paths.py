"""The globs under `paths:` in a note's frontmatter.

People write `*.py` without quotes, which YAML takes for an alias. So no YAML parser is used.
"""

import json
import re
from collections.abc import Sequence

from lore_hooks.memories import frontmatter

MAX_GLOBS = 50
MAX_LENGTH = 256

_DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*"'
_SINGLE_QUOTED = r"'(?:[^']|'')*'"
_QUOTED = re.compile(f"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}")
_FLOW_KEY = re.compile(r"""["']?paths["']?\s*:(.*)""", re.IGNORECASE)
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
# More text than this cannot hold a further glob within the limits.
_MAX_TEXT = 4 * MAX_GLOBS * MAX_LENGTH


def read(lines: Sequence[str]) -> tuple[str, ...]:
    """Those at the top level and those under `metadata`, in the file's order."""
    found = []
    for key, first, rest in frontmatter.values(lines):
        if key == "paths":
            found += _globs([first, *rest])
        elif key == "metadata":
            found += _under_metadata(first, rest)
    usable = [glob for glob in found if 0 < len(glob) <= MAX_LENGTH]
    return tuple(dict.fromkeys(usable))[:MAX_GLOBS]


def _under_metadata(first: str, rest: Sequence[str]) -> list[str]:
    found = []
    if first.startswith("{"):
        mapping = " ".join(_without_comments([first, *rest]))
        for item in _split(mapping[1:].removesuffix("}")):
            match = _FLOW_KEY.match(item)
            if match:
                found += _globs([match[1]])
        return found
    for key, inner_first, inner_rest in frontmatter.values(rest):
        if key == "paths":
            found += _globs([inner_first, *inner_rest])
    return found


def _globs(lines: Sequence[str]) -> list[str]:
    lines = _without_comments(lines)
    if lines and _BLOCK_HEADER.fullmatch(lines[0]):
        lines = lines[1:]
    joined = ",".join(lines)
    if joined in ("~", "null"):
        return []
    if _is_flow_list(joined):
        return [_unquoted(item) for item in _split(joined[1:-1])]
    found = []
    for line in lines:
        if line == "-" or line.startswith(("- ", "-\t")):
            found.append(_unquoted(line[1:].strip()))
        elif _QUOTED.fullmatch(line):
            found += _split(_unquoted(line))
        else:
            found += [_unquoted(item) for item in _split(line)]
    return found


def _is_flow_list(value: str) -> bool:
    """`[Mm]akefile` and `[ab]/*.[ch]` are globs, in which the first bracket closes early."""
    if not (value.startswith("[") and value.endswith("]")):
        return False
    depth = 0
    for _, character in _outside_quotes(value[:-1]):
        if character == "[":
            depth += 1
        elif character == "]":
            depth -= 1
        if depth == 0:
            return False
    return True


def _without_comments(lines: Sequence[str]) -> list[str]:
    """Each line up to its comment, stripped. Lines that this leaves empty are dropped."""
    kept = []
    for line in "\n".join(lines)[:_MAX_TEXT].split("\n"):
        for at, character in _outside_quotes(line):
            if character == "#" and (at == 0 or line[at - 1].isspace()):
                line = line[:at]
                break
        if line.strip():
            kept.append(line.strip())
    return kept


def _split(value: str) -> list[str]:
    """At the commas that are outside quotes and brackets."""
    items = []
    start = 0
    depth = 0
    for at, character in _outside_quotes(value):
        if character in "[{":
            depth += 1
        elif character in "]}":
            depth = max(0, depth - 1)
        elif character == "," and depth == 0:
            items.append(value[start:at].strip())
            start = at + 1
    return [*items, value[start:].strip()]


def _outside_quotes(value: str) -> list[tuple[int, str]]:
    found = []
    quote = ""
    is_escaped = False
    previous = " "
    for at, character in enumerate(value):
        if is_escaped:
            is_escaped = False
        elif quote:
            is_escaped = quote == '"' and character == "\\"
            if character == quote:
                quote = ""
        elif character in "\"'" and previous in " \t,[{:'":
            # Only at the start of a value: the apostrophe of `it's.md` opens nothing.
            quote = character
        else:
            found.append((at, character))
        previous = character
    return found


def _unquoted(item: str) -> str:
    if not _QUOTED.fullmatch(item):
        return item
    if item.startswith("'"):
        return item[1:-1].replace("''", "'")
    try:
        return frontmatter.tidy(json.loads(item))
    except ValueError:
        return item[1:-1]
