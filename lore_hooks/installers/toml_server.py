"""Lore's part of Codex's `config.toml`."""

import re
from typing import Any

from lore_hooks import agents
from lore_hooks.edits import toml_edits
from lore_hooks.installers.edit import Commands, is_namesake, refuse_namesake, stdio

_SERVER = ("mcp_servers", "lore")
# Codex has two limits: how long its first request waits for servers, and how long one server may
# take to start. On a busy machine the MCP SDK takes longer than either to import.
# Codex may also start a slow server twice, within the same limits.
# `required = true` would make Codex wait too, but then a broken lore would stop it.
_GRACE = "mcp_optional_startup_grace_ms"
_GRACE_MS = 120_000
_TIMEOUT = "startup_timeout_sec"
_TIMEOUT_SECONDS = 120
# What earlier versions of lore wrote.
_EARLIER_GRACE_MS = 10_000

_ADDED = "  # added by lore"
_RAISED = "  # raised by lore from "
_NOTE = re.compile(rf"(?:{_ADDED}|{_RAISED}([\w+-]+))(?=[ \t]*[#\n])")
# Codex starts servers with an almost empty environment.
_ENVIRONMENT = [*agents.VARIABLES, "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]


def _entry(text: str) -> dict[str, Any]:
    servers = toml_edits.load(text).get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get("lore", {}), dict):
        raise ValueError("mcp_servers.lore is not a table")
    return dict(servers.get("lore", {}))


def _at_least(value: object, limit: int) -> bool:
    return isinstance(value, int | float) and value >= limit


def add(text: str, commands: Commands) -> str:
    entry = _entry(text)
    refuse_namesake(entry)
    for key, value in stdio(commands).items():
        if entry.get(key) != value:
            text = toml_edits.put(text, (*_SERVER, key), value)
    passed = entry.get("env_vars", [])
    if not isinstance(passed, list):
        raise ValueError("mcp_servers.lore.env_vars is not an array")
    missing = [name for name in _ENVIRONMENT if name not in passed]
    if missing:
        text = toml_edits.extend(text, (*_SERVER, "env_vars"), missing)
    if not _has_time_to_start(entry):
        text = toml_edits.put(text, (*_SERVER, _TIMEOUT), _TIMEOUT_SECONDS)
    return _raise_grace(text)


def _has_time_to_start(entry: dict[str, Any]) -> bool:
    if _TIMEOUT in entry:
        return _at_least(entry[_TIMEOUT], _TIMEOUT_SECONDS)
    return _at_least(entry.get("startup_timeout_ms"), _TIMEOUT_SECONDS * 1000)


def works(text: str, commands: Commands) -> bool:
    entry = _entry(text)
    if any(entry.get(key) != value for key, value in stdio(commands).items()):
        return False
    return _at_least(toml_edits.load(text).get(_GRACE), _EARLIER_GRACE_MS)


def _raise_grace(text: str) -> str:
    grace = toml_edits.load(text).get(_GRACE, 0)
    if not isinstance(grace, int) or grace >= _GRACE_MS:
        return text
    text = _restore_grace(text)
    pair = toml_edits.find(text, (_GRACE,))
    if pair:
        old = text[pair.value_start : pair.end]
        return f"{text[: pair.value_start]}{_GRACE_MS}{_RAISED}{old}{text[pair.end :]}"
    # Top-level keys must come before any table, and a schema directive before them.
    at = 0
    if text.startswith("#:schema"):
        at = toml_edits.line_end(text, 0) + 1
    return f"{text[:at]}{_GRACE} = {_GRACE_MS}{_ADDED}\n{text[at:]}"


def _restore_grace(text: str) -> str:
    pair = toml_edits.find(text, (_GRACE,))
    if not pair:
        return text
    note = _NOTE.match(text, pair.end)
    if not note:
        return text
    rest = text[note.end() :]
    if toml_edits.load(text)[_GRACE] not in (_GRACE_MS, _EARLIER_GRACE_MS):
        return text[: pair.end] + rest  # The user has chosen another value since.
    if note[1]:
        return text[: pair.value_start] + note[1] + rest
    return text[: toml_edits.line_start(text, pair.start)] + rest.lstrip(" \t").removeprefix("\n")


def remove(text: str) -> str:
    if not is_namesake(_entry(text)):
        text = toml_edits.remove(text, _SERVER)
    text = _restore_grace(text)
    toml_edits.load(text)  # Never leave Codex a file that it cannot read.
    return text
