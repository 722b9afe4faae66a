"""GitHub Copilot CLI. It keeps no memories on disk, and accepts hooks in Claude Code's form."""

from typing import Any

from lore_hooks.agents.agent import (
    COMMON_DIALECT,
    REMINDERS,
    Agent,
    JsonHook,
    JsonServer,
    Setup,
    guard_hook,
    reminder_hooks,
)
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs


def _answer(event: str, text: str) -> dict[str, Any]:
    return {"additionalContext": text}


def _refusal(reason: str) -> dict[str, Any]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _setup(settings: Settings) -> Setup:
    home = dirs.from_environment("COPILOT_HOME") or dirs.home() / ".copilot"
    server = JsonServer(home / "mcp-config.json")
    path = home / "hooks/lore.json"
    # No matcher is needed: a resumed conversation gets the index again, without a duplicate.
    hook = JsonHook(path, COMMON_DIALECT.start_event)
    # With Claude Code's names for the events come its names for the tools. `Edit` covers patches.
    tools = ["Read", "Edit", "Write", "Bash", "lore-memory_read", "lore-memory_write"]
    reminders = reminder_hooks(path, tools)
    # No session starts after a compaction, so this is the only sign that the reminders are lost.
    reminders.append(JsonHook(path, "PreCompact", purpose=REMINDERS))
    guard = guard_hook(path, ["Edit", "Write", "Bash"])
    steps = ["Allow lore's tools when Copilot CLI asks."]
    return Setup(home, [server, hook, *reminders, guard], steps)


AGENT = Agent(
    name="copilot",
    title="GitHub Copilot CLI",
    setup=_setup,
    dialect=COMMON_DIALECT._replace(answer=_answer, refusal=_refusal),
    windows_shell="powershell",
)
