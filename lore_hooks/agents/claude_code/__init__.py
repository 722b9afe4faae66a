"""Claude Code."""

from lore_hooks.agents.agent import Agent
from lore_hooks.agents.claude_code import own_store, subagents
from lore_hooks.memories.store import Store
from lore_hooks.project import Project


def stores(project: Project) -> list[Store]:
    return [own_store.find(project), *subagents.stores(project)]


AGENT = Agent("claude", "Claude Code", own_store.SOURCE, stores, own_store.VARIABLES)
