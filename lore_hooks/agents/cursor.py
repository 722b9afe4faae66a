"""Cursor. The user pastes the server entry, and it runs the hooks installed for Claude Code.

All of this follows Cursor's documentation, and has not been tried with the real program.
"""

from typing import Any

from lore_hooks.agents.agent import COMMON_DIALECT, STDIO, Agent, Snippet
from lore_hooks.state.settings import Settings


def _answer(event: str, text: str) -> dict[str, Any]:
    return {"additional_context": text}


def _refusal(reason: str) -> dict[str, Any]:
    return {"permission": "deny", "user_message": reason, "agent_message": reason}


def _setup(settings: Settings) -> Snippet:
    return Snippet("~/.cursor/mcp.json", "mcpServers", STDIO)


AGENT = Agent(
    name="cursor",
    title="Cursor",
    setup=_setup,
    dialect=COMMON_DIALECT._replace(answer=_answer, refusal=_refusal),
)
