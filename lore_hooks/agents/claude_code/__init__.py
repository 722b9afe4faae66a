"""Claude Code: its stores, and how it is connected."""

from lore_hooks.agents.agent import (
    COMMON_DIALECT,
    NOT_ON_RESUME,
    Agent,
    JsonHook,
    JsonServer,
    Setup,
    failure_hook,
    guard_hook,
    reminder_hooks,
)
from lore_hooks.agents.claude_code import config, own_store, transcripts
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state.settings import Settings


def stores(project: Project) -> list[Store]:
    """Return the project's main store, followed by the stores of its subagents."""
    return [own_store.main_store(project), *own_store.subagent_stores(project)]


def _setup(settings: Settings) -> Setup:
    home = config.folder(settings)
    # Otherwise the model sees only the tools' names, until it searches for them.
    server = JsonServer(config.state_file(settings), defaults={"alwaysLoad": True})
    hook = JsonHook(home / "settings.json", COMMON_DIALECT.start_event, NOT_ON_RESUME)
    tools = ["Read", "Edit", "Write", "Bash", "PowerShell"]
    tools += ["mcp__lore__memory_read", "mcp__lore__memory_write"]
    reminders = reminder_hooks(hook.path, tools)
    reminders.append(failure_hook(hook.path, ["Bash", "PowerShell"]))
    # Cursor runs this hook too, and its users report that it refuses a call after an empty answer.
    guard = guard_hook(hook.path, ["Edit", "Write", "Bash", "PowerShell"], always_prints_json=True)
    steps = ["Allow lore's tools when Claude Code asks."]
    return Setup(home, [server, hook, *reminders, guard], steps)


AGENT = Agent(
    name="claude",
    title="Claude Code",
    setup=_setup,
    source=own_store.SOURCE,
    stores=stores,
    variables=own_store.VARIABLES,
    dialect=COMMON_DIALECT,
    all_stores=transcripts.all_stores,
)
