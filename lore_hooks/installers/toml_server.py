"""Add and remove lore's MCP server in an agent's TOML file, with the time that it needs to start.

Only the bytes of the entry in question change. tomli says whether a text is valid and what it
means, and a scanner here finds where each entry is. tomlkit cannot do the job, because it deletes
the comments in and after a table together with the table.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import tomli
import tomlkit

from lore_hooks.agents.agent import STDIO, SharedLimit, StartLimit, TomlServer
from lore_hooks.installers.agent_entries import (
    Commands,
    EntryEdit,
    is_another_server,
    refuse_another_server,
    server_entry,
)

_Keys = tuple[str, ...]

_ADDED = "  # added by lore"
_RAISED = "  # raised by lore from "
_OUR_COMMENT = re.compile(rf"(?:{_ADDED}|{_RAISED}([\w+-]+))(?=[ \t]*[#\n])")

# This is only used on valid TOML, where every string is closed.
_TOKEN = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*"{3,5}'
    r"|'''.*?'{3,5}"
    r'|"(?:[^"\\]|\\.)*"'
    r"|'[^']*'"
    r"|#[^\n]*"
    r"|[][{}=,\n]"
    r"""|[^][{}=,\n \t"'#]+""",
    re.DOTALL,
)


@dataclass
class _Pair:
    """A key and its value, as offsets into the text."""

    keys: _Keys
    start: int
    value_start: int
    end: int
    # Where the comma after it is, in an inline table.
    comma: int | None = None


@dataclass
class _Table:
    """A table and the pairs that are written directly in it."""

    keys: _Keys
    # The span of its header, or of its opening brace. The top level has neither.
    start: int
    end: int
    inline: bool = False
    pairs: list[_Pair] = field(default_factory=list)


class _Scanner:
    """Finds the position of every table and pair in valid TOML."""

    def __init__(self, text: str) -> None:
        _load(text)
        self.text = text
        self.tokens = [token for token in _TOKEN.finditer(text + "\n") if token[0][0] != "#"]
        self.at = 0
        self.tables = [_Table((), 0, 0)]

    def scan(self) -> list[_Table]:
        table = self.tables[0]
        while self.at < len(self.tokens):
            if self._peek() == "\n":
                self._take()
            elif self._peek() == "[":
                table = self._header()
            else:
                self._pair(table)
        return self.tables

    def _peek(self) -> str:
        return self.tokens[self.at][0]

    def _take(self) -> re.Match[str]:
        self.at += 1
        return self.tokens[self.at - 1]

    def _take_until(self, *stops: str) -> tuple[int, int]:
        """Consume tokens up to the next stop outside any brackets, and return their span."""
        start = end = self.tokens[self.at].start()
        depth = 0
        while depth or self._peek() not in stops:
            token = self._take()
            end = token.end()
            if token[0] in ("[", "{"):
                depth += 1
            elif token[0] in ("]", "}"):
                depth -= 1
        return start, end

    def _header(self) -> _Table:
        start, end = self._take_until("\n")
        table = _Table(_parse_keys(self.text[start:end].strip("[]")), start, end)
        self.tables.append(table)
        return table

    def _pair(self, table: _Table) -> None:
        start, end = self._take_until("=")
        keys = table.keys + _parse_keys(self.text[start:end])
        self._take()
        if self._peek() == "{":
            value_start, end = self._inline_table(keys)
        else:
            value_start, end = self._take_until("\n", ",", "}")
        table.pairs.append(_Pair(keys, start, value_start, end))

    def _inline_table(self, keys: _Keys) -> tuple[int, int]:
        brace = self._take()
        table = _Table(keys, brace.start(), brace.end(), inline=True)
        self.tables.append(table)
        while self._peek() != "}":
            if self._peek() == "\n":
                self._take()
            elif self._peek() == ",":
                table.pairs[-1].comma = self._take().start()
            else:
                self._pair(table)
        return brace.start(), self._take().end()


def server_edit(part: TomlServer) -> EntryEdit:
    """Return the edit for lore's MCP server in a TOML file."""
    return EntryEdit(
        part.path,
        "the MCP server",
        partial(_add_server, part),
        partial(_remove_server, part),
        partial(_server_works, part),
    )


def _add_server(part: TomlServer, text: str, commands: Commands) -> str:
    entry = _read_entry(part, text)
    refuse_another_server(entry)
    for key, value in server_entry(STDIO, commands).items():
        if entry.get(key) != value:
            text = _set_value(text, (part.table, "lore", key), value)
    passed = entry.get("env_vars", [])
    if not isinstance(passed, list):
        raise ValueError(f"{part.table}.lore.env_vars is not an array")
    missing = [name for name in part.env_vars if name not in passed]
    if missing:
        text = _extend_array(text, (part.table, "lore", "env_vars"), missing)
    limit = part.start_limit
    if limit and not _has_time_to_start(entry, limit):
        text = _set_value(text, (part.table, "lore", limit.key), limit.seconds)
    if part.shared_limit:
        text = _raise_limit(text, part.shared_limit)
    return text


def _remove_server(part: TomlServer, text: str) -> str:
    if not is_another_server(_read_entry(part, text)):
        text = _remove_table(text, (part.table, "lore"))
    if part.shared_limit:
        text = _restore_limit(text, part.shared_limit)
    _load(text)  # Never leave the agent a file that it cannot read.
    return text


def _server_works(part: TomlServer, text: str, commands: Commands) -> bool:
    """Return whether the entry runs these commands, with a limit that any release accepted."""
    entry = _read_entry(part, text)
    if any(entry.get(key) != value for key, value in server_entry(STDIO, commands).items()):
        return False
    limit = part.shared_limit
    return not limit or _at_least(_load(text).get(limit.key), limit.earlier_value)


def _read_entry(part: TomlServer, text: str) -> dict[str, Any]:
    """Return the values in lore's table, which are none if it is missing."""
    servers = _load(text).get(part.table, {})
    if not isinstance(servers, dict) or not isinstance(servers.get("lore", {}), dict):
        raise ValueError(f"{part.table}.lore is not a table")
    return dict(servers.get("lore", {}))


def _at_least(value: object, limit: int) -> bool:
    return isinstance(value, int | float) and value >= limit


def _has_time_to_start(entry: dict[str, Any], limit: StartLimit) -> bool:
    if limit.key in entry:
        return _at_least(entry[limit.key], limit.seconds)
    return _at_least(entry.get(limit.milliseconds_key), limit.seconds * 1000)


def _raise_limit(text: str, limit: SharedLimit) -> str:
    """Raise the limit that all servers share, with a comment that records its old value."""
    current = _load(text).get(limit.key, 0)
    if not isinstance(current, int) or current >= limit.value:
        return text
    text = _restore_limit(text, limit)
    pair = _find_pair(text, (limit.key,))
    if pair:
        old = text[pair.value_start : pair.end]
        return f"{text[: pair.value_start]}{limit.value}{_RAISED}{old}{text[pair.end :]}"
    # Top-level keys must come before any table, and a schema directive before them.
    at = _line_end(text, 0) + 1 if text.startswith("#:schema") else 0
    return f"{text[:at]}{limit.key} = {limit.value}{_ADDED}\n{text[at:]}"


def _restore_limit(text: str, limit: SharedLimit) -> str:
    """Undo `_raise_limit`, keeping any value that the user has set since."""
    pair = _find_pair(text, (limit.key,))
    if not pair:
        return text
    comment = _OUR_COMMENT.match(text, pair.end)
    if not comment:
        return text
    rest = text[comment.end() :]
    if _load(text)[limit.key] not in (limit.value, limit.earlier_value):
        return text[: pair.end] + rest  # The user has chosen another value since.
    if comment[1]:
        return text[: pair.value_start] + comment[1] + rest
    return text[: _line_start(text, pair.start)] + rest.lstrip(" \t").removeprefix("\n")


def _load(text: str) -> dict[str, Any]:
    """Parse TOML, or raise ValueError with the error's position. The text may hold secrets."""
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"it is not valid TOML ({place})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _parse_keys(source: str) -> _Keys:
    """Return the parts of a dotted key, without their quotes."""
    keys = []
    nested = tomli.loads(f"{source} = 0")
    while nested:
        key, nested = nested.popitem()
        keys.append(key)
    return tuple(keys)


def _within(keys: _Keys, outer: _Keys) -> bool:
    """Return whether `keys` is `outer` or lies below it."""
    return keys[: len(outer)] == outer


def _comments(source: str) -> list[str]:
    return [token for token in _TOKEN.findall(source) if token.startswith("#")]


def _after_spaces(text: str, at: int) -> int:
    while text.startswith(" ", at):
        at += 1
    return at


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    """Return the offset of the next line break. Every line of the text must have one."""
    return text.index("\n", at)


def _find_pair(text: str, keys: _Keys) -> _Pair | None:
    for table in _Scanner(text).scan():
        for pair in table.pairs:
            if pair.keys == keys:
                return pair
    return None


def _set_value(text: str, keys: _Keys, value: str | int | list[str]) -> str:
    """Set a value in a table. The keys must be ones that need no quotes."""
    source = tomlkit.item(value).as_string()
    pair = _find_pair(text, keys)
    if pair is None:
        return _insert_pair(text, keys, source)
    comments = _comments(text[pair.value_start : pair.end])
    if comments:
        source = source[0] + "\n".join([*comments, source[1:]])
    return text[: pair.value_start] + source + text[pair.end :]


def _extend_array(text: str, keys: _Keys, values: list[str]) -> str:
    """Add to the end of an array, which is created if it is missing."""
    pair = _find_pair(text, keys)
    if pair is None:
        return _set_value(text, keys, values)
    tokens = _TOKEN.finditer(text, pair.value_start, pair.end - 1)
    last = [token for token in tokens if token[0][0] not in "#\n,"][-1]
    source = tomlkit.item(values).as_string()[1:-1]
    if last.start() > pair.value_start:
        source = ", " + source
    return text[: last.end()] + source + text[last.end() :]


def _insert_pair(text: str, keys: _Keys, source: str) -> str:
    """Add a new pair to the table that it belongs in, which is created if it is missing."""
    parent = keys[:-1]
    # The innermost table comes first.
    for table in reversed(_Scanner(text).scan()):
        if not _within(parent, table.keys):
            continue
        entry = f"{'.'.join(keys[len(table.keys) :])} = {source}"
        if table.inline and table.pairs:
            at = table.pairs[-1].end
            return f"{text[:at]}, {entry}{text[at:]}"
        if table.inline:
            return text[: table.end] + entry + text[table.end :]
        ends = [pair.end for pair in table.pairs if _within(pair.keys, parent)]
        if ends or table.keys == parent:
            at = _line_end(text, max([table.end, *ends]))
            return f"{text[:at]}\n{entry}{text[at:]}"
    return f"{text}\n[{'.'.join(parent)}]\n{keys[-1]} = {source}\n"


def _remove_table(text: str, keys: _Keys) -> str:
    """Delete a table, wherever its parts are. Every comment stays."""
    spans: list[tuple[int, int]] = []
    for table in _Scanner(text).scan():
        if not table.inline:
            spans += _line_spans(text, table, keys)
        elif not _within(table.keys, keys):
            spans += _inline_spans(text, table, keys)
    pieces = []
    at = 0
    for start, end in sorted(spans):
        pieces.append(text[at:start])
        pieces += [comment + "\n" for comment in _comments(text[start:end])]
        at = end
    return "".join(pieces) + text[at:]


def _line_spans(text: str, table: _Table, keys: _Keys) -> Iterator[tuple[int, int]]:
    """Yield the spans of the table's lines that belong to `keys`."""
    if _within(table.keys, keys):
        start = _line_start(text, table.start)
        # The empty line that sets the table apart goes with it.
        if start and _line_start(text, start - 1) == start - 1:
            start -= 1
        yield start, _line_end(text, table.end) + 1
    for pair in table.pairs:
        if _within(pair.keys, keys):
            yield _line_start(text, pair.start), _line_end(text, pair.end) + 1


def _inline_spans(text: str, table: _Table, keys: _Keys) -> Iterator[tuple[int, int]]:
    """Yield the spans of an inline table's pairs that belong to `keys`.

    Each pair goes with the comma before it or, if it leads the table, the one after it.
    """
    leads = True
    comma_before = 0
    for pair in table.pairs:
        if not _within(pair.keys, keys):
            leads = False
        elif leads and pair.comma:
            yield pair.start, pair.end
            yield pair.comma, _after_spaces(text, pair.comma + 1)
        elif leads:
            yield pair.start, pair.end
        elif text[comma_before + 1 : pair.start].strip(" \t"):
            yield comma_before, comma_before + 1
            yield pair.start, pair.end
        else:
            yield comma_before, pair.end
        comma_before = pair.comma or 0
