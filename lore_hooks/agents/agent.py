"""The types that describe an agent, and the helpers that the agents' modules share.

An `Agent` says where its memories are. Its `Setup` says how to connect it, as plain data that
`installers/` turns into edits.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state.settings import Settings
from lore_hooks.util import files

T = TypeVar("T")

# A matcher for the start of a session. A resumed conversation still has the index.
NOT_ON_RESUME = "startup|clear|compact"

# What a hook or a plugin is for, as the user reads it.
INDEX = "the start-up index"
REMINDERS = "the reminders"
GUARD = "the guard"


class HookDialect(NamedTuple):
    """What an agent sends to a hook, and what it expects back."""

    start_event: str
    # The key of the hook's input that names the session's folder.
    folder_key: str
    # Given an event and a text, the JSON that shows the text to the model.
    answer: Callable[[str, str], dict[str, Any]]
    # Given a reason, the JSON that refuses a tool call and shows the reason to the model.
    refusal: Callable[[str], dict[str, Any]]


def _additional_context(event: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _deny_permission(reason: str) -> dict[str, Any]:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


# Claude Code's dialect, which several other agents speak too.
COMMON_DIALECT = HookDialect("SessionStart", "cwd", _additional_context, _deny_permission)


class StoreLocation(NamedTuple):
    """A store that exists on this machine, and the project folder that it belongs to."""

    store: Path
    # The folder that the agent worked in, which may be gone. None if it cannot be worked out.
    folder: str | None


class Placeholder(Enum):
    """A value in a server's entry that the installer fills in."""

    PROGRAM = auto()
    ARGUMENTS = auto()
    PROGRAM_AND_ARGUMENTS = auto()


# The server entry that most agents expect.
STDIO: dict[str, object] = {"command": Placeholder.PROGRAM, "args": Placeholder.ARGUMENTS}


@dataclass(frozen=True)
class JsonServer:
    """Lore's MCP server, as the entry `lore` in a table of a JSON file."""

    path: Path
    table: str = "mcpServers"
    entry: Mapping[str, object] = field(default_factory=STDIO.copy)
    # False for an agent that ignores or rejects a file with comments.
    allows_comments: bool = False
    # Keys that the server works without. They are added unless the user has given them a value.
    defaults: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class StartLimit:
    """A key of the server's entry that says how long the server may take to start."""

    key: str
    seconds: int
    # Another key for the same limit, which counts only if `key` is missing.
    milliseconds_key: str


@dataclass(frozen=True)
class SharedLimit:
    """A top-level key that applies to all servers. Disconnecting restores its value."""

    key: str
    value: int
    # What earlier versions of lore wrote.
    earlier_value: int


@dataclass(frozen=True)
class TomlServer:
    """Lore's MCP server, as the entry `lore` in a table of a TOML file."""

    path: Path
    table: str
    # The environment variables that the agent must pass on to the server.
    env_vars: Sequence[str] = ()
    start_limit: StartLimit | None = None
    shared_limit: SharedLimit | None = None


@dataclass(frozen=True)
class JsonHook:
    """A hook in the list `hooks.EVENT` of a JSON file."""

    path: Path
    event: str
    matcher: str | None = None
    allows_comments: bool = False
    purpose: str = INDEX
    # True for a hook that earlier versions of lore did not install. The agent is connected without.
    is_optional: bool = False
    # True if the command has to print `{}` when lore prints nothing. It must be run by sh.
    always_prints_json: bool = False


@dataclass(frozen=True)
class Plugin:
    """A JavaScript file that lore writes and owns in full."""

    path: Path
    # `ARGV` stands for the command that prints the start-up index, as an array.
    template: str
    # A plugin for another purpose has no `ARGV`. It calls `ask(event)`, which the installer adds.
    purpose: str = INDEX


Part = JsonServer | TomlServer | JsonHook | Plugin


@dataclass(frozen=True)
class Setup:
    """Everything that `lore connect` writes for one agent."""

    # The agent's home folder, which exists once it has been run.
    folder: Path
    parts: Sequence[Part]
    # The steps that the user has to take by hand.
    left_to_user: Sequence[str] = ()


@dataclass(frozen=True)
class Snippet:
    """A server entry for the user to paste into a file that lore does not edit."""

    file: str
    table: str
    entry: Mapping[str, object]


class Agent(NamedTuple):
    """What lore knows about one agent."""

    # The agent's command, which is also its name in `lore connect` and `lore context --for`.
    name: str
    title: str
    # What `lore connect` writes, or prints for the user to paste. None if it cannot be connected.
    setup: Callable[[Settings], Setup | Snippet] | None
    # The `source_tool` of its memories, if it keeps any.
    source: str | None = None
    # Its stores for one project. If two give a memory the same id, the earlier one wins.
    stores: Callable[[Project], list[Store]] = lambda project: []
    # The environment variables that affect its stores.
    variables: Sequence[str] = ()
    dialect: HookDialect = COMMON_DIALECT
    # Its stores for all projects, except those in working trees. The argument supplies settings.
    all_stores: Callable[[Project], Iterable[StoreLocation]] = lambda project: []
    # Its folders of memories that belong to no project. Lore reads them only if they are linked.
    user_folders: Callable[[], list[Path]] = list
    # The shell that runs its hooks on Windows, "sh" or "powershell".
    windows_shell: str = "sh"
    # Whether a hook's entry has to name that shell.
    is_told_its_shell: bool = False


def once_per_project(function: Callable[[Project], T]) -> Callable[[Project], T]:
    """Cache the function's result for as long as the project lives, which is one request."""
    results: WeakKeyDictionary[Project, T] = WeakKeyDictionary()

    @wraps(function)
    def cached(project: Project) -> T:
        if project not in results:
            results[project] = function(project)
        return results[project]

    return cached


def reminder_hooks(
    path: Path,
    tools: Sequence[str],
    *,
    prompt_event: str = "UserPromptSubmit",
    tool_event: str = "PostToolUse",
    allows_comments: bool = False,
) -> list[JsonHook]:
    """Return the hooks that run on each prompt, and after each of the given tools."""
    return [
        JsonHook(path, prompt_event, None, allows_comments, REMINDERS),
        JsonHook(path, tool_event, _matcher(tools), allows_comments, REMINDERS),
    ]


def failure_hook(path: Path, tools: Sequence[str], *, allows_comments: bool = False) -> JsonHook:
    """Return the hook for an agent that sends another event when one of these tools fails."""
    matcher = _matcher(tools)
    return JsonHook(
        path, "PostToolUseFailure", matcher, allows_comments, REMINDERS, is_optional=True
    )


def guard_hook(
    path: Path,
    tools: Sequence[str],
    *,
    event: str = "PreToolUse",
    allows_comments: bool = False,
    always_prints_json: bool = False,
) -> JsonHook:
    """Return the hook that runs before each of the given tools, and may refuse the call."""
    return JsonHook(
        path, event, _matcher(tools), allows_comments, GUARD, always_prints_json=always_prints_json
    )


def _matcher(tools: Sequence[str]) -> str:
    # Some agents would otherwise match a part of another tool's name.
    return f"^({'|'.join(tools)})$"


def allow_tools_step(title: str, path: Path) -> str:
    """Return the manual step for an agent whose server entries accept `"trust": true`."""
    return (
        f"Allow lore's tools when {title} asks. For headless use, allow them for good, or add "
        f'"trust": true to mcpServers.lore in {path}.'
    )


def read_json_string(path: Path, key: str) -> str:
    """Return the string under `key` in a file's JSON object, or "" if there is none."""
    try:
        return json_string(files.read(path), key)
    except OSError:
        return ""


def json_string(data: bytes, key: str) -> str:
    """Return the string under `key` in a JSON object, or "" if it is missing or unusable."""
    try:
        value = json.loads(data)[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value if isinstance(value, str) and "\0" not in value else ""
