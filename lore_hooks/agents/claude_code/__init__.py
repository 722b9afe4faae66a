"""Claude Code."""

from typing import TYPE_CHECKING

from lore_hooks.agents.agent import COMMON_DIALECT, Agent, Settings, Sighting
from lore_hooks.agents.claude_code import config, own_store, subagents
from lore_hooks.memories.store import Store
from lore_hooks.project import Project

if TYPE_CHECKING:
    from lore_hooks.agents.setup import Setup


def stores(project: Project) -> list[Store]:
    return [own_store.find(project), *subagents.stores(project)]


def _sightings(project: Project) -> list[Sighting]:
    from lore_hooks.agents.claude_code import sightings

    return sightings.find(project)


def _setup(settings: Settings) -> "Setup":
    from lore_hooks.agents.setup import NOT_ON_RESUME, JsonHook, JsonServer, Setup, reminder_hooks

    home = config.folder(settings)
    # Otherwise the model sees only the tools' names, until it searches for them.
    server = JsonServer(config.state_file(settings), defaults={"alwaysLoad": True})
    hook = JsonHook(home / "settings.json", COMMON_DIALECT.start_event, NOT_ON_RESUME)
    tools = ["Read", "Edit", "Write", "Bash", "PowerShell", "mcp__lore__memory_read"]
    reminders = reminder_hooks(hook.path, tools)
    return Setup(home, [server, hook, *reminders], ["Allow lore's tools when Claude Code asks."])


AGENT = Agent(
    name="claude",
    title="Claude Code",
    setup=_setup,
    source=own_store.SOURCE,
    stores=stores,
    variables=own_store.VARIABLES,
    dialect=COMMON_DIALECT,
    sightings=_sightings,
)
