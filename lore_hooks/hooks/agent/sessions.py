"""What the start of a conversation, or its compaction, means for the reminders."""

import os
from contextlib import suppress
from typing import Any

from lore_hooks.hooks.agent import events
from lore_hooks.state import conversations
from lore_hooks.state.conversations import Conversation

# After these the model has none of the text that was added.
_FORGETTING = ("compact", "clear")
# An agent that was started by another inherits that one's variable, so only its own counts.
_FOLDER_VARIABLES = {
    "claude": "CLAUDE_PROJECT_DIR",
    "gemini": "GEMINI_PROJECT_DIR",
    "qwen": "QWEN_PROJECT_DIR",
}


def notice(agent: str, event: dict[str, Any]) -> None:
    conversations.sweep()
    if event.get("source") in _FORGETTING:
        with suppress(OSError):
            conversations.restart(of(agent, event))


def folder(agent: str) -> str | None:
    """Return the folder that the agent was started in, if it tells its hooks and that exists."""
    if agent not in _FOLDER_VARIABLES:
        return None
    path = os.environ.get(_FOLDER_VARIABLES[agent], "")
    return path if os.path.isdir(path) else None


def of(agent: str, event: dict[str, Any]) -> Conversation:
    return Conversation(agent, events.text(event, "session_id"), events.text(event, "agent_id"))
