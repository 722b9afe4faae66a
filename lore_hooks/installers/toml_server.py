"""Lore's server in an agent's TOML file, with the time that it needs to start."""

import re
from functools import partial
from typing import Any

from lore_hooks.agents.setup import STDIO, SharedLimit, StartLimit, TomlServer
from lore_hooks.edits import toml_edits
from lore_hooks.installers.edit import (
    Commands,
    Edit,
    is_another_server,
    refuse_another_server,
    server_entry,
)

_ADDED = "  # added by lore"
_RAISED = "  # raised by lore from "
_NOTE = re.compile(rf"(?:{_ADDED}|{_RAISED}([\w+-]+))(?=[ \t]*[#\n])")


def edit(part: TomlServer) -> Edit:
    return Edit(
        part.path,
        "the MCP server",
        partial(_add, part),
        partial(_remove, part),
        partial(_works, part),
    )


def _entry(part: TomlServer, text: str) -> dict[str, Any]:
    servers = toml_edits.load(text).get(part.table, {})
    if not isinstance(servers, dict) or not isinstance(servers.get("lore", {}), dict):
        raise ValueError(f"{part.table}.lore is not a table")
    return dict(servers.get("lore", {}))


def _at_least(value: object, limit: int) -> bool:
    return isinstance(value, int | float) and value >= limit


def _add(part: TomlServer, text: str, commands: Commands) -> str:
    entry = _entry(part, text)
    refuse_another_server(entry)
    for key, value in server_entry(STDIO, commands).items():
        if entry.get(key) != value:
            text = toml_edits.put(text, (part.table, "lore", key), value)
    passed = entry.get("env_vars", [])
    if not isinstance(passed, list):
        raise ValueError(f"{part.table}.lore.env_vars is not an array")
    missing = [name for name in part.env_vars if name not in passed]
    if missing:
        text = toml_edits.extend(text, (part.table, "lore", "env_vars"), missing)
    limit = part.start_limit
    if limit and not _has_time_to_start(entry, limit):
        text = toml_edits.put(text, (part.table, "lore", limit.key), limit.seconds)
    if part.shared_limit:
        text = _raise_limit(text, part.shared_limit)
    return text


def _has_time_to_start(entry: dict[str, Any], limit: StartLimit) -> bool:
    if limit.key in entry:
        return _at_least(entry[limit.key], limit.seconds)
    return _at_least(entry.get(limit.milliseconds_key), limit.seconds * 1000)


def _works(part: TomlServer, text: str, commands: Commands) -> bool:
    entry = _entry(part, text)
    if any(entry.get(key) != value for key, value in server_entry(STDIO, commands).items()):
        return False
    limit = part.shared_limit
    if not limit:
        return True
    return _at_least(toml_edits.load(text).get(limit.key), limit.earlier_value)


def _raise_limit(text: str, limit: SharedLimit) -> str:
    current = toml_edits.load(text).get(limit.key, 0)
    if not isinstance(current, int) or current >= limit.value:
        return text
    text = _restore_limit(text, limit)
    pair = toml_edits.find(text, (limit.key,))
    if pair:
        old = text[pair.value_start : pair.end]
        return f"{text[: pair.value_start]}{limit.value}{_RAISED}{old}{text[pair.end :]}"
    # Top-level keys must come before any table, and a schema directive before them.
    at = 0
    if text.startswith("#:schema"):
        at = toml_edits.line_end(text, 0) + 1
    return f"{text[:at]}{limit.key} = {limit.value}{_ADDED}\n{text[at:]}"


def _restore_limit(text: str, limit: SharedLimit) -> str:
    pair = toml_edits.find(text, (limit.key,))
    if not pair:
        return text
    note = _NOTE.match(text, pair.end)
    if not note:
        return text
    rest = text[note.end() :]
    if toml_edits.load(text)[limit.key] not in (limit.value, limit.earlier_value):
        return text[: pair.end] + rest  # The user has chosen another value since.
    if note[1]:
        return text[: pair.value_start] + note[1] + rest
    return text[: toml_edits.line_start(text, pair.start)] + rest.lstrip(" \t").removeprefix("\n")


def _remove(part: TomlServer, text: str) -> str:
    if not is_another_server(_entry(part, text)):
        text = toml_edits.remove(text, (part.table, "lore"))
    if part.shared_limit:
        text = _restore_limit(text, part.shared_limit)
    toml_edits.load(text)  # Never leave the agent a file that it cannot read.
    return text
