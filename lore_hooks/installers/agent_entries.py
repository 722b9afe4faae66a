"""Add and remove lore's entries in an agent's JSON and plugin files.

Each kind of entry (MCP server, hook, plugin) is an `EntryEdit`: functions from a file's old text to
its new text. `connect` reads and writes the files.
"""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lore_hooks.agents.agent import (
    GUARD,
    INDEX,
    REMINDERS,
    JsonHook,
    JsonServer,
    Placeholder,
    Plugin,
)
from lore_hooks.installers import jsonc
from lore_hooks.util import shells

_OUR_HOOK = shells.command_pattern(
    ("lore", r"context --for [\w-]+( --allow-write)? --format hook"),
    ("lore-agent-hook", r"--for [\w-]+"),
)
# The matchers that earlier versions of lore wrote. Any other is the user's choice.
_EARLIER_MATCHERS = (
    "^(Read|Edit|Write|Bash|mcp__lore__memory_read)$",
    "^(Read|Edit|Write|Bash|PowerShell|mcp__lore__memory_read)$",
    "^(Bash|apply_patch|mcp__lore__memory_read)$",
    "^(read_file|replace|write_file|run_shell_command|mcp_lore_memory_read)$",
    "^(read_file|edit|write_file|run_shell_command|mcp__lore__memory_read)$",
)

_PLUGIN_HEADER = "// Written by `lore connect`, which replaces and removes this file.\n"

# The key of the text in lore's answer, for each kind of plugin that sends events.
_ANSWER_KEYS = {REMINDERS: "additionalContext", GUARD: "permissionDecisionReason"}
# The start of those plugins.
_PLUGIN_ASK_FUNCTION = """\
import { execFile } from "node:child_process";

const [command, ...args] = ARGV;

// The text that lore has for the model. It rejects if lore prints something other than JSON.
async function ask(event) {
  const printed = await new Promise((resolve) => {
    const limit = { timeout: 10000, killSignal: "SIGKILL" };
    const child = execFile(command, args, limit, (error, stdout) => resolve(error ? "" : stdout));
    // Lore may exit before it has read the event.
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
  });
  const text = JSON.parse(printed || "{}").hookSpecificOutput?.ANSWER_KEY;
  return typeof text === "string" ? text : "";
}

"""


@dataclass(frozen=True)
class Commands:
    """The lore commands that an agent is set up to run."""

    server: list[str]
    # The command that prints the start-up index as plain text.
    context: list[str]
    # The command that answers an agent's event.
    hook: Sequence[str] = ()
    # The purposes, REMINDERS or GUARD, whose hooks and plugins are not wanted.
    left_out: Collection[str] = (REMINDERS, GUARD)
    # The shell that runs the agent's hooks, and whether each hook's entry has to name it.
    shell: str = shells.SH
    names_shell: bool = False


@dataclass(frozen=True)
class EntryEdit:
    """How to add one of lore's entries to an agent's file, and how to remove it.

    The functions take the file's text, which is "" if the file is missing. They raise ValueError if
    the text cannot be edited.
    """

    path: Path
    what: str
    add: Callable[[str, Commands], str]
    remove: Callable[[str], str]
    # An earlier lore may have written the file differently. This returns whether it still works.
    works: Callable[[str, Commands], bool] = lambda text, commands: False
    # In a JSON file, the keys that lead to all that the functions look at.
    json_keys: tuple[str, ...] = ()
    allows_comments: bool = False


def server_edit(part: JsonServer, kept: jsonc.Containers) -> EntryEdit:
    """Return the edit for lore's MCP server. Removal leaves the `kept` containers in place."""
    keys = (part.table, "lore")

    def add(text: str, commands: Commands) -> str:
        text = _editable_json(text, part.allows_comments)
        refuse_another_server(jsonc.get(text, keys))
        # Setting one key at a time keeps what the user has added to the entry.
        for key, value in server_entry(part.entry, commands).items():
            text = jsonc.put(text, (*keys, key), value)
        for key, value in part.defaults.items():
            if key not in jsonc.get(text, keys):
                text = jsonc.put(text, (*keys, key), value)
        return text

    def works(text: str, commands: Commands) -> bool:
        entry = jsonc.get(text, keys) if text.strip() else None
        wanted = server_entry(part.entry, commands)
        return isinstance(entry, dict) and wanted.items() <= entry.items()

    def remove(text: str) -> str:
        if not text.strip() or is_another_server(jsonc.get(text, keys)):
            return text
        return _after_removal(text, jsonc.remove(text, keys, kept), kept)

    return EntryEdit(
        part.path,
        "the MCP server",
        add,
        remove,
        works,
        json_keys=keys,
        allows_comments=part.allows_comments,
    )


def hook_edit(part: JsonHook, kept: jsonc.Containers) -> EntryEdit:
    """Return the edit for one of lore's hooks. Removal leaves the `kept` containers in place."""
    keys = ("hooks", part.event)

    def add(text: str, commands: Commands) -> str:
        text = _editable_json(text, part.allows_comments)
        entry = {"command": _quiet_hook_command(part, commands)}
        if commands.names_shell:
            entry["shell"] = commands.shell
        groups = _hook_groups(text, keys)
        ours = _find_our_hooks(groups)
        if ours:
            group_at, hook_at = ours[0]
            for key, value in entry.items():
                text = jsonc.put(text, (*keys, group_at, "hooks", hook_at, key), value)
            if part.matcher and _has_earlier_matcher(groups[group_at]):
                text = jsonc.put(text, (*keys, group_at, "matcher"), part.matcher)
            return text
        group: dict[str, Any] = {"matcher": part.matcher} if part.matcher else {}
        group["hooks"] = [{"type": "command", **entry}]
        # It goes at the end, because an agent may know a trusted hook by its position.
        return jsonc.put(text, (*keys, len(groups)), group)

    def remove(text: str) -> str:
        if not text.strip():
            return text
        new = text
        for group_at, hook_at in reversed(_find_our_hooks(_hook_groups(text, keys))):
            group_keys: list[jsonc.Key] = [*keys, group_at]
            if len(jsonc.get(new, [*group_keys, "hooks"])) == 1:
                new = jsonc.remove(new, group_keys, kept)
            else:
                new = jsonc.remove(new, [*group_keys, "hooks", hook_at])
        return _after_removal(text, new, kept)

    def works(text: str, commands: Commands) -> bool:
        if not text.strip():
            return False
        groups = _hook_groups(text, keys)
        found = [groups[group]["hooks"][at]["command"] for group, at in _find_our_hooks(groups)]
        command = _hook_command(part, commands)
        if command in found or (part.is_optional and not found):
            return True
        # Where the entry must name its shell, the right command is not enough.
        return not commands.names_shell and _quiet_hook_command(part, commands) in found

    return EntryEdit(
        part.path,
        part.purpose,
        add,
        remove,
        works,
        json_keys=keys,
        allows_comments=part.allows_comments,
    )


def plugin_edit(plugin: Plugin) -> EntryEdit:
    """Return the edit for a plugin file, all of which lore writes."""
    template = plugin.template
    if plugin.purpose in _ANSWER_KEYS:
        template = (
            _PLUGIN_ASK_FUNCTION.replace("ANSWER_KEY", _ANSWER_KEYS[plugin.purpose]) + template
        )

    def add(text: str, commands: Commands) -> str:
        if text and not text.startswith(_PLUGIN_HEADER):
            raise ValueError("lore did not write it. Move it away first")
        return _PLUGIN_HEADER + template.replace("ARGV", _plugin_argv(plugin, commands))

    def works(text: str, commands: Commands) -> bool:
        return text.startswith(_PLUGIN_HEADER) and _plugin_argv(plugin, commands) in text

    return EntryEdit(plugin.path, plugin.purpose, add, _remove_plugin, works)


def server_entry(template: Mapping[str, object], commands: Commands) -> dict[str, Any]:
    """Return a server's entry: the template with its placeholders filled in."""
    values = {
        Placeholder.PROGRAM: commands.server[0],
        Placeholder.ARGUMENTS: commands.server[1:],
        Placeholder.PROGRAM_AND_ARGUMENTS: commands.server,
    }
    entry = dict(template)
    for key, value in template.items():
        if isinstance(value, Placeholder):
            entry[key] = values[value]
    return entry


def is_another_server(entry: object) -> bool:
    """Return whether the server that is registered as `lore` is some other program."""
    if not isinstance(entry, dict) or not entry.keys() & {"command", "url", "httpUrl"}:
        return False
    words = " ".join(map(str, (entry.get("command"), entry.get("args"))))
    return not re.search(r"\bmcp\W+serve\b", words.partition("lore")[2])


def refuse_another_server(entry: object) -> None:
    """Raise ValueError if another program is registered under the name `lore`."""
    if is_another_server(entry):
        raise ValueError("another MCP server is named lore there. Rename it first")


def _editable_json(text: str, allows_comments: bool) -> str:
    """Return the JSON text to add to, which is an empty object for a blank file.

    Raises ValueError if the text has comments that the agent would reject.
    """
    if not text.strip():
        return "{}\n"
    if not allows_comments:
        json.loads(text)
    return text


def _after_removal(old: str, new: str, kept: jsonc.Containers) -> str:
    """Return the new text, or "" if lore's entry was all that the file held."""
    if new != old and new.strip() == "{}" and () not in kept:
        return ""
    return new


def _hook_groups(text: str, keys: tuple[str, ...]) -> list[Any]:
    """Return an event's list of groups, each of which has a matcher and its hooks."""
    groups = jsonc.get(text, keys)
    return groups if isinstance(groups, list) else []


def _find_our_hooks(groups: list[Any]) -> list[tuple[int, int]]:
    """Return the group's index and the index within that group for each of lore's hooks."""
    found = []
    for group_at, group in enumerate(groups):
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            continue
        for hook_at, entry in enumerate(group["hooks"]):
            if isinstance(entry, dict) and _OUR_HOOK.fullmatch(str(entry.get("command"))):
                found.append((group_at, hook_at))
    return found


def _has_earlier_matcher(group: dict[str, Any]) -> bool:
    # In a group with the user's own hooks, the matcher is theirs too.
    return len(group["hooks"]) == 1 and group.get("matcher") in _EARLIER_MATCHERS


def _hook_command(part: JsonHook, commands: Commands) -> str:
    if part.purpose != INDEX:
        return shells.join(commands.hook, commands.shell)
    return shells.join([*commands.context, "--format", "hook"], commands.shell)


def _quiet_hook_command(part: JsonHook, commands: Commands) -> str:
    """Return the hook's command as it is installed, which succeeds even if lore is gone."""
    command = _hook_command(part, commands)
    if part.always_prints_json:
        return shells.print_json(command)
    return shells.ignore_failure(command, commands.shell)


def _plugin_argv(plugin: Plugin, commands: Commands) -> str:
    """Return the command that the plugin runs, as a JavaScript array."""
    return json.dumps(commands.context if plugin.purpose == INDEX else commands.hook)


def _remove_plugin(text: str) -> str:
    return "" if text.startswith(_PLUGIN_HEADER) else text
