"""Identify an agent's conversation and its folder, and handle the conversation's start."""

import os
from contextlib import suppress
from typing import Any

from lore_hooks.hooks.agent import events
from lore_hooks.state import conversations
from lore_hooks.state.conversations import Conversation

# After these kinds of start, the model no longer has the reminders that it was given.
_CONTEXT_RESETS = ("compact", "clear")
# An agent that was started by another inherits that one's variable, so only its own counts.
_FOLDER_VARIABLES = {
    "claude": "CLAUDE_PROJECT_DIR",
    "copilot": "COPILOT_PROJECT_DIR",
    "cursor": "CURSOR_PROJECT_DIR",
    "gemini": "GEMINI_PROJECT_DIR",
    "qwen": "QWEN_PROJECT_DIR",
}


def handle_start(agent: str, event: dict[str, Any]) -> None:
    """Delete expired conversations, and let memories be shown again if the context was reset."""
    conversations.delete_expired()
    if event.get("source") in _CONTEXT_RESETS or event.get("hook_event_name") == "PreCompact":
        with suppress(OSError):
            conversations.forget_shown(conversation_of(agent, event))


def start_folder(agent: str) -> str | None:
    """Return the folder that the agent was started in, if it tells its hooks and that exists."""
    if agent not in _FOLDER_VARIABLES:
        return None
    path = os.environ.get(_FOLDER_VARIABLES[agent], "")
    return path if os.path.isdir(path) else None


def conversation_of(agent: str, event: dict[str, Any]) -> Conversation:
    """Return the conversation that an event belongs to. A subagent has its own."""
    return Conversation(
        agent, events.first_text(event, "session_id"), events.first_text(event, "agent_id")
    )
