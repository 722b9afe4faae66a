"""Lore's server and hooks in an agent's JSON files."""

import json
import re
import shlex
from typing import Any

from lore_hooks.agents.setup import JsonHook, JsonServer
from lore_hooks.edits import jsonc
from lore_hooks.installers.edit import (
    INDEX,
    REMINDERS,
    Commands,
    Edit,
    is_another_server,
    refuse_another_server,
    server_entry,
)

# With this ending the agent shows no error once lore is gone. Earlier versions did not write it.
_QUIET = " 2>/dev/null || true"
_INDEX_HOOK = r"(\S*/lore|'.*/lore') context --for [\w-]+( --allow-write)? --format hook"
_REMINDER_HOOK = r"(\S*/lore-agent-hook|'.*/lore-agent-hook') --for [\w-]+"
_OUR_HOOK = re.compile(f"({_INDEX_HOOK}|{_REMINDER_HOOK})({re.escape(_QUIET)})?")


def _editable(text: str, allows_comments: bool) -> str:
    """The text to add to. Raises ValueError if it has comments that the agent would reject."""
    if not text.strip():
        return "{}\n"
    if not allows_comments:
        json.loads(text)
    return text


def _after_removal(old: str, new: str, kept: jsonc.Containers) -> str:
    """The new text, or "" if lore's entry was all that the file held."""
    if new != old and new.strip() == "{}" and () not in kept:
        return ""
    return new


def server(part: JsonServer, kept: jsonc.Containers) -> Edit:
    keys = (part.table, "lore")

    def add(text: str, commands: Commands) -> str:
        text = _editable(text, part.allows_comments)
        refuse_another_server(jsonc.get(text, keys))
        # Key by key, which keeps what the user has added to the entry.
        for key, value in server_entry(part.entry, commands).items():
            text = jsonc.put(text, (*keys, key), value)
        return text

    def remove(text: str) -> str:
        if not text.strip() or is_another_server(jsonc.get(text, keys)):
            return text
        return _after_removal(text, jsonc.remove(text, keys, kept), kept)

    return Edit(
        part.path,
        "the MCP server",
        add,
        remove,
        json_keys=keys,
        allows_comments=part.allows_comments,
    )


def _groups(text: str, keys: tuple[str, ...]) -> list[Any]:
    """An event's list, in which each group has a matcher and its hooks."""
    groups = jsonc.get(text, keys)
    if isinstance(groups, list):
        return groups
    return []


def _our_hooks(groups: list[Any]) -> list[tuple[int, int]]:
    """For each of lore's hooks, its group's position and its own within that group."""
    found = []
    for group_at, group in enumerate(groups):
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            continue
        for hook_at, entry in enumerate(group["hooks"]):
            if isinstance(entry, dict) and _OUR_HOOK.fullmatch(str(entry.get("command"))):
                found.append((group_at, hook_at))
    return found


def _command(part: JsonHook, commands: Commands) -> str:
    if part.reminds:
        return shlex.join(commands.remind)
    return shlex.join([*commands.context, "--format", "hook"])


def hook(part: JsonHook, kept: jsonc.Containers) -> Edit:
    keys = ("hooks", part.event)
    what = INDEX
    if part.reminds:
        what = REMINDERS

    def add(text: str, commands: Commands) -> str:
        text = _editable(text, part.allows_comments)
        command = _command(part, commands) + _QUIET
        groups = _groups(text, keys)
        ours = _our_hooks(groups)
        if ours:
            group_at, hook_at = ours[0]
            return jsonc.put(text, (*keys, group_at, "hooks", hook_at, "command"), command)
        group: dict[str, Any] = {}
        if part.matcher:
            group["matcher"] = part.matcher
        group["hooks"] = [{"type": "command", "command": command}]
        # It goes at the end, because an agent may know a trusted hook by its position.
        return jsonc.put(text, (*keys, len(groups)), group)

    def remove(text: str) -> str:
        if not text.strip():
            return text
        new = text
        for group_at, hook_at in reversed(_our_hooks(_groups(text, keys))):
            group_keys: list[jsonc.Key] = [*keys, group_at]
            if len(jsonc.get(new, [*group_keys, "hooks"])) == 1:
                new = jsonc.remove(new, group_keys, kept)
            else:
                new = jsonc.remove(new, [*group_keys, "hooks", hook_at])
        return _after_removal(text, new, kept)

    def works(text: str, commands: Commands) -> bool:
        if not text.strip():
            return False
        groups = _groups(text, keys)
        found = [groups[group]["hooks"][at]["command"] for group, at in _our_hooks(groups)]
        return _command(part, commands) in found

    return Edit(
        part.path,
        what,
        add,
        remove,
        works,
        json_keys=keys,
        allows_comments=part.allows_comments,
    )
