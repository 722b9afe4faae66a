"""Find the places in YAML text at which to edit it, so that comments and layout stay."""

import re
from typing import Any, NamedTuple

import yaml

_MAX_VALUES_PER_CHARACTER = 10


class Entry(NamedTuple):
    key: yaml.Node
    value: yaml.Node


def _place(source: str, error: Exception) -> str:
    """Only where the fault is: PyYAML's messages quote the file, which may hold a secret."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        at = error.problem_mark.index
    elif isinstance(error, yaml.reader.ReaderError):
        at = error.position
    else:
        return ""
    line = source.count("\n", 0, at) + 1
    column = at - source.rfind("\n", 0, at)
    return f" (line {line}, column {column})"


def _has_runaway_aliases(source: str) -> bool:
    """A few lines of aliases to aliases can stand for billions of values."""
    allowed = _MAX_VALUES_PER_CHARACTER * len(source)
    waiting = [yaml.compose(source, yaml.SafeLoader)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
            allowed -= len(node.value)
        elif isinstance(node, yaml.MappingNode):
            for pair in node.value:
                waiting += pair
            allowed -= len(node.value)
        if allowed < 0:
            return True
    return False


def load(source: str) -> Any:
    """Raises ValueError with the place of a fault, but none of the text."""
    try:
        if not _has_runaway_aliases(source):
            return yaml.safe_load(source)
    except Exception as error:  # A value that does not fit its tag raises all kinds.
        raise ValueError(f"it is not valid YAML{_place(source, error)}") from None
    raise ValueError("its aliases stand for too many values")


def child(mapping: yaml.Node | None, key: str) -> Entry | None:
    if isinstance(mapping, yaml.MappingNode):
        for name, value in mapping.value:
            if name.value == key:
                return Entry(name, value)
    return None


def items(mapping: yaml.Node | None, key: str) -> list[yaml.Node]:
    """The items of the list under `key`, if there is such a list."""
    entry = child(mapping, key)
    if entry and isinstance(entry.value, yaml.SequenceNode):
        return list(entry.value.value)
    return []


def line_start(source: str, node: yaml.Node) -> int:
    return source.rfind("\n", 0, node.start_mark.index) + 1


def line_end(source: str, node: yaml.Node) -> int:
    """The end of the last line that holds part of the node. Comments below it are not its own."""
    while isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        last = node.value[-1]
        if isinstance(node, yaml.MappingNode):
            last = last[1]  # The value of the last pair.
        node = last
    return source.index("\n", node.end_mark.index - 1) + 1


def dash(source: str, node: yaml.Node) -> str:
    """What a block list's entries begin with here, such as `  - ` or `-   `."""
    return source[line_start(source, node) : node.value[0].start_mark.index]


def scalar(value: str) -> str:
    return yaml.safe_dump(value, width=10_000).removesuffix("...\n").strip()


def after_indented_comments(source: str, at: int, indent: int) -> int:
    """The end of the comment lines after `at` that are indented by at least `indent`."""
    comments = re.match(rf"(?:\n*[ ]{{{indent},}}#.*\n)*", source[at:])
    assert comments
    return at + comments.end()


def remove_item(source: str, node: yaml.Node) -> str:
    """Delete an item's lines. Raises ValueError unless the item has its own dash and lines."""
    start = line_start(source, node)
    if not re.fullmatch(r"\s*-\s+", source[start : node.start_mark.index]):
        raise ValueError("it is not an item of a block list")
    return source[:start] + source[line_end(source, node) :]
