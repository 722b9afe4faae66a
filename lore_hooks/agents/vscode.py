"""VS Code. The user pastes the server entry, and there is no start-up index."""

from typing import TYPE_CHECKING

from lore_hooks.agents.agent import Agent, Settings

if TYPE_CHECKING:
    from lore_hooks.agents.setup import Snippet


def _setup(settings: Settings) -> "Snippet":
    from lore_hooks.agents.setup import STDIO, Snippet

    return Snippet(".vscode/mcp.json", "servers", {"type": "stdio", **STDIO})


AGENT = Agent(name="vscode", title="VS Code", setup=_setup)
