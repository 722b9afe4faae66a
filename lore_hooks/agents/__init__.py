"""List the supported coding agents, and find their stores for a project.

Other packages use this module, `agent`, `shared` and `linked`, never one agent's own module.
"""

from collections.abc import Collection
from importlib import import_module
from itertools import chain

from lore_hooks.agents import linked
from lore_hooks.agents.agent import COMMON_DIALECT, Agent, HookDialect
from lore_hooks.agents.claude_code.own_store import SOURCE as SHARED_SOURCE
from lore_hooks.agents.trust import admit
from lore_hooks.memories.store import Store
from lore_hooks.project import Project

# Each of these modules defines `AGENT`. `lore connect` lists them in this order.
_MODULES = [
    "codex",
    "claude_code",
    "gemini",
    "qwen",
    "opencode",
    "pi",
    "copilot",
    "cursor",
    "vscode",
    "serena",
    "kilo",
    "linked",
]

ALL: list[Agent] = [import_module(f"lore_hooks.agents.{name}").AGENT for name in _MODULES]
# The agents that `lore connect` can set up.
CONNECTABLE = {agent.name: agent for agent in ALL if agent.setup}
# The shared store's source comes first.
_IN_READING_ORDER = sorted(ALL, key=lambda agent: agent.source != SHARED_SOURCE)
SOURCES = [agent.source for agent in _IN_READING_ORDER if agent.source]
ENV_VARIABLES = list(chain.from_iterable(agent.variables for agent in _IN_READING_ORDER))


def dialect_of(agent: str) -> HookDialect:
    """Return what this agent's hooks speak. An unknown agent gets Claude Code's dialect."""
    return CONNECTABLE[agent].dialect if agent in CONNECTABLE else COMMON_DIALECT


def find_stores(project: Project, *, skip: Collection[str] = ()) -> list[Store]:
    """Return the project's stores that may be read, leaving out the sources in `skip`.

    The shared store is listed even if its folder does not exist yet.
    """
    folder = project.memory_folder
    own = [] if folder and folder.is_alone else find_own_stores(project, skip=skip)
    return linked.with_named_folder(project, own, folder.path) if folder else own


def find_own_stores(project: Project, *, skip: Collection[str] = ()) -> list[Store]:
    """Return the stores that the project has without `--memories`."""
    found = []
    for agent in _IN_READING_ORDER:
        if agent.source in (*project.settings.sources_off, *skip):
            continue
        for store in agent.stores(project):
            if admitted := admit(project, store):
                found.append(admitted)
    return found
