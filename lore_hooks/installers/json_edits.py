"""The edits that several agents' JSON files have in common."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from lore_hooks.edits import abridging, jsonc
from lore_hooks.installers.edit import Commands, Edit, is_namesake, refuse_namesake

_SESSION_START = ("hooks", "SessionStart")
# All that the edits below look at.
_WANTED: abridging.Wanted = {
    "mcp": {"lore": {}},
    "mcpServers": {"lore": {}},
    "hooks": {"SessionStart": {}},
}
_OUR_HOOK = re.compile(r"(\S*/lore|'.*/lore') context --for \w+( --allow-write)? --format hook")
_HEADER = "// Written by `lore connect`, which replaces and removes this file.\n"


def _fold(text: str, strict: bool) -> abridging.Folded:
    try:
        return abridging.fold(text, _WANTED)
    except ValueError:
        if strict:
            raise
        return abridging.Folded(text)  # It may have comments.


def _opened(text: str, strict: bool) -> str:
    """`strict` is for agents that ignore or reject a file with comments."""
    if not text.strip():
        return "{}\n"
    if strict:
        json.loads(text)
    return text


def server(
    path: Path, table: str, entry: Callable[[Commands], dict[str, Any]], *, strict: bool
) -> Edit:
    def add(text: str, commands: Commands) -> str:
        text = _opened(text, strict)
        refuse_namesake(jsonc.get(text, (table, "lore")))
        # Key by key, which keeps what the user has added to the entry.
        for key, value in entry(commands).items():
            text = jsonc.put(text, (table, "lore", key), value)
        return text

    def remove(text: str) -> str:
        if not text.strip() or is_namesake(jsonc.get(text, (table, "lore"))):
            return text
        return _closed(text, jsonc.remove(text, (table, "lore")))

    return Edit(path, "the MCP server", add, remove, fold=partial(_fold, strict=strict))


def _closed(old: str, new: str) -> str:
    """Nothing, if lore's entry was all that the file held."""
    return "" if new != old and new.strip() == "{}" else new


def _our_hooks(text: str) -> list[tuple[int, int]]:
    groups = jsonc.get(text, _SESSION_START)
    return [
        (outer, inner)
        for outer, group in enumerate(groups if isinstance(groups, list) else [])
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for inner, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and _OUR_HOOK.fullmatch(str(hook.get("command")))
    ]


def session_hook(path: Path, *, strict: bool, matcher: str | None = None) -> Edit:
    def add(text: str, commands: Commands) -> str:
        text = _opened(text, strict)
        for outer, inner in _our_hooks(text)[:1]:
            return jsonc.put(
                text, (*_SESSION_START, outer, "hooks", inner, "command"), commands.hook
            )
        group: dict[str, Any] = {"matcher": matcher} if matcher else {}
        group["hooks"] = [{"type": "command", "command": commands.hook}]
        # At the end: Codex knows a trusted hook by its position.
        groups = jsonc.get(text, _SESSION_START)
        return jsonc.put(
            text, (*_SESSION_START, len(groups) if isinstance(groups, list) else 0), group
        )

    def remove(text: str) -> str:
        new = text
        for outer, inner in reversed(_our_hooks(text) if text.strip() else []):
            alone = len(jsonc.get(new, (*_SESSION_START, outer, "hooks"))) == 1
            new = jsonc.remove(new, (*_SESSION_START, outer, *(() if alone else ("hooks", inner))))
        return _closed(text, new)

    return Edit(path, "the start-up index", add, remove, fold=partial(_fold, strict=strict))


def plugin(path: Path, template: str) -> Edit:
    """A file that is all lore's. `ARGV` in the template stands for the index command."""

    def add(text: str, commands: Commands) -> str:
        if text and not text.startswith(_HEADER):
            raise ValueError("lore did not write it. Move it away first")
        return _HEADER + template.replace("ARGV", json.dumps(commands.context))

    def remove(text: str) -> str:
        return "" if text.startswith(_HEADER) else text

    def works(text: str, commands: Commands) -> bool:
        return text.startswith(_HEADER) and json.dumps(commands.context) in text

    return Edit(path, "the start-up index", add, remove, works)
