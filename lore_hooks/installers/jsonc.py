"""Edit JSON that may hold comments, changing only the bytes of the entry in question.

A large file is abridged first: labels replace the entries that no edit looks at. Claude Code's
`.claude.json` can hold 50 MB of history. The C decoder passes over that once, and the edits, the
masking and the diff see only what is left.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Key = str | int
# The text of empty containers, by the keys that lead to them.
Containers = Mapping[tuple[str, ...], str]
# The keys that abridging keeps. Below a key that maps to no further keys, everything stays.
KeyTree = dict[str, "KeyTree"]

MIN_ABRIDGED_LENGTH = 20_000

_SPACE_OR_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_STRICT_SPACE = re.compile(r"[ \t\r\n]*")
_LINE_END = re.compile(r"[ \t]*,?[ \t]*\n")
_DECODER = json.JSONDecoder()
# Abridging needs no values, so this decoder drops each object as soon as it has read it.
_SKIPPING_DECODER = json.JSONDecoder(object_pairs_hook=len)


@dataclass
class _Node:
    """A parsed JSON value and its position in the text."""

    value: Any
    # The value's span, and where its entry starts: at its key, if it has one.
    start: int
    end: int
    entry: int
    comma: int | None = None
    children: dict[Key, "_Node"] = field(default_factory=dict)


@dataclass(frozen=True)
class Abridged:
    """JSON text in which labels replace the entries that are not of interest."""

    text: str
    # What each label stands for.
    hidden: dict[str, str] = field(default_factory=dict)

    def restore(self, edited: str) -> str:
        """Return the edited text with each label replaced by the text that it stands for."""
        pieces = []
        for label, source in self.hidden.items():
            before, found, edited = edited.partition(label)
            if not found:
                raise ValueError("the edit would lose a part of it")
            pieces += [before, source]
        return "".join([*pieces, edited])


def parse(text: str) -> _Node:
    """Return the root node of a JSON object.

    Raises ValueError for any other text, with the line and column of a syntax error.
    """
    try:
        root = _parse_node(text, 0, _skip_space(text, 0))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    end = _skip_space(text, root.end)
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    if not isinstance(root.value, dict):
        raise ValueError("it is not a JSON object")
    return root


def get(text: str, path: Sequence[Key]) -> Any:
    """Return the value at `path`, or None if there is none."""
    nodes = _descend(text, path)
    return nodes[-1].value if len(nodes) > len(path) else None


def put(text: str, path: Sequence[Key], value: Any) -> str:
    """Return the text with a value set, creating the containers that lead to it.

    An index past the end of an array appends.
    """
    nodes = _descend(text, path)
    node = nodes[-1]
    missing = path[len(nodes) - 1 :]
    if not missing:
        if node.value == value:
            return text
        return text[: node.start] + _dump(text, value, _indent(text, node.entry)) + text[node.end :]
    if isinstance(missing[0], int):
        if not isinstance(node.value, list):
            raise ValueError(f"{path[len(nodes) - 2]!r} is not an array")
    elif not isinstance(node.value, dict):
        raise ValueError(f"{path[len(nodes) - 2]!r} is not an object")
    for key in reversed(missing[1:]):
        value = [value] if isinstance(key, int) else {key: value}
    return _append(text, node, missing[0], value)


def remove(text: str, path: Sequence[Key], kept: Containers | None = None) -> str:
    """Return the text without the entry at `path`.

    Containers that held nothing else are removed too, unless they are in `kept`.
    """
    nodes = _descend(text, path)
    if len(nodes) <= len(path):
        return text
    parent, node = nodes[-2:]
    start = len(text[: node.entry].rstrip())
    siblings = list(parent.children.values())
    gap = max([parent.start, *(other.end for other in siblings if other.end <= start)])
    if "//" in text[gap:start].rpartition("\n")[2] and not _LINE_END.match(text, node.end):
        start = node.entry  # The line break before it is what ends a comment.
    before = text[:start]
    after = text[node.end :]
    if node.comma:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(siblings) > 1:
        # The entry before it becomes the last, and loses its comma.
        comma = siblings[-2].comma
        if comma:
            before = before[:comma] + before[comma + 1 :]
    for keys, source in (kept or {}).items():
        rest = text[parent.end :]
        left = (before + after)[parent.start :].removesuffix(rest)
        if keys == tuple(path[:-1]) and _without_spaces(left) == _without_spaces(source):
            return text[: parent.start] + source + rest
    if before[parent.start + 1 :].strip() or after.lstrip()[:1] not in "]}":
        return before + after
    emptied = before + after.lstrip()
    if len(path) > 1:
        return remove(emptied, path[:-1], kept)
    return emptied


def empty_containers(text: str, path: tuple[str, ...], earlier: Containers) -> Containers:
    """Return the containers along `path` that are empty now, or were empty `earlier`."""
    found = {}
    for depth, node in enumerate(_descend(text, path)):
        keys = path[:depth]
        if node.value in ({}, []):
            found[keys] = text[node.start : node.end]
        elif keys in earlier:
            found[keys] = earlier[keys]
    return found


def abridge(text: str, wanted: KeyTree) -> Abridged:
    """Replace the entries outside `wanted` with labels, if the text is large.

    Raises ValueError if the text is large and is not strict JSON.
    """
    if len(text) < MIN_ABRIDGED_LENGTH:
        return Abridged(text)
    start = _skip_strict_space(text, 0)
    if start == len(text):
        return Abridged(text)
    if not text.startswith("{", start):
        raise ValueError("it is not a JSON object")
    spans: list[tuple[int, int]] = []
    end = _skip_strict_space(text, _scan_object(text, start, wanted, spans))
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    pieces = []
    hidden = {}
    at = 0
    for start, end in spans:
        label = f'"(characters {start} to {end})": "unchanged"'
        hidden[label] = text[start:end]
        pieces += [text[at:start], label]
        at = end
    return Abridged("".join([*pieces, text[at:]]), hidden)


def _skip_space(text: str, at: int) -> int:
    match = _SPACE_OR_COMMENTS.match(text, at)
    assert match
    return match.end()


def _parse_node(text: str, entry: int, start: int) -> _Node:
    """Parse the value at `start`, whose key, if it has one, is at `entry`."""
    closing = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if not closing:
        value, end = _DECODER.raw_decode(text, start)
        return _Node(value, start, end, entry)
    children: dict[Key, _Node] = {}
    at = _skip_space(text, start + 1)
    while not text.startswith(closing, at):
        key = len(children)
        value_at = at
        if closing == "}":
            key, value_at = _DECODER.raw_decode(text, at)
            value_at = _skip_space(text, value_at)
            if not isinstance(key, str) or not text.startswith(":", value_at) or key in children:
                raise json.JSONDecodeError("Expecting a new key and a colon", text, at)
            value_at = _skip_space(text, value_at + 1)
        child = _parse_node(text, at, value_at)
        children[key] = child
        at = _skip_space(text, child.end)
        if text.startswith(",", at):
            child.comma = at
            at = _skip_space(text, at + 1)
        elif not text.startswith(closing, at):
            raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, at)
    value = {key: child.value for key, child in children.items()}
    if closing == "]":
        value = list(value.values())
    return _Node(value, start, at + 1, entry, None, children)


def _descend(text: str, path: Sequence[Key]) -> list[_Node]:
    """Return the root, and the nodes along `path` as far as they exist."""
    nodes = [parse(text)]
    for key in path:
        if key not in nodes[-1].children:
            break
        nodes.append(nodes[-1].children[key])
    return nodes


def _indent(text: str, at: int) -> str:
    """Return the indentation of the line that contains the offset `at`."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _dump(text: str, value: Any, indent: str) -> str:
    """Serialize a value in the file's own indentation, for a line indented by `indent`."""
    first_indented = re.search(r'\n([ \t]+)"', text)
    step = first_indented[1] if first_indented else "  "
    lines = json.dumps(value, indent=step, ensure_ascii=False)
    return lines.replace("\n", "\n" + indent)


def _append(text: str, node: _Node, key: Key, value: Any) -> str:
    """Return the text with an entry added at the end of an array or an object."""
    outer = _indent(text, node.start)
    last = next(reversed(node.children.values()), None)
    indent = outer + "  "
    if last and _indent(text, last.entry):
        indent = _indent(text, last.entry)
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    entry = "\n" + indent + label + _dump(text, value, indent)
    # Insert after any comment that follows the last entry, so that the comment stays with it.
    inside = text[: node.end - 1]
    at = len(inside.rstrip())
    if not last:
        if "\n" not in inside[at:]:
            entry += "\n" + outer
        return text[:at] + entry + text[at:]
    if last.comma:
        return f"{text[:at]}{entry},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{entry}{text[at:]}"


def _without_spaces(source: str) -> str:
    return "".join(source.split())


def _skip_strict_space(text: str, at: int) -> int:
    match = _STRICT_SPACE.match(text, at)
    assert match
    return match.end()


def _expect(text: str, at: int, expected: str) -> int:
    """Return the offset after the expected character and any space, or raise a syntax error."""
    if not text.startswith(expected, at):
        raise json.JSONDecodeError(f"Expecting '{expected}'", text, at)
    return _skip_strict_space(text, at + 1)


def _scan_object(text: str, at: int, wanted: KeyTree, spans: list[tuple[int, int]]) -> int:
    """Add the span of each run of unwanted entries to `spans`, and return the object's end."""
    at = _expect(text, at, "{")
    if text.startswith("}", at):
        return at + 1
    in_run = False
    while True:
        start = at
        _expect(text, at, '"')
        key, at = _SKIPPING_DECODER.raw_decode(text, at)
        at = _expect(text, _skip_strict_space(text, at), ":")
        if wanted.get(key) and text.startswith("{", at):
            at = _scan_object(text, at, wanted[key], spans)
        else:
            at = _SKIPPING_DECODER.raw_decode(text, at)[1]
        if key not in wanted:
            if in_run:
                start = spans.pop()[0]
            spans.append((start, at))
        in_run = key not in wanted
        at = _skip_strict_space(text, at)
        if text.startswith("}", at):
            return at + 1
        at = _expect(text, at, ",")
