"""Cursor. The user pastes the server entry, and there is no start-up index."""

from lore_hooks.agents.agent import STDIO, Agent, Snippet
from lore_hooks.state.settings import Settings


def _setup(settings: Settings) -> Snippet:
    return Snippet("~/.cursor/mcp.json", "mcpServers", STDIO)


AGENT = Agent(name="cursor", title="Cursor", setup=_setup)
