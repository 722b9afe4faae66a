"""Identify an agent's conversation, and handle the conversation's start."""

from contextlib import suppress
from typing import Any

from lore_hooks.hooks.agent import events
from lore_hooks.state import conversations
from lore_hooks.state.conversations import Conversation

# After these kinds of start, the model no longer has the reminders that it was given.
_CONTEXT_RESETS = ("compact", "clear")


def handle_start(agent: str, event: dict[str, Any]) -> None:
    """Delete expired conversations, and let memories be shown again if the context was reset."""
    conversations.delete_expired()
    if event.get("source") in _CONTEXT_RESETS or event.get("hook_event_name") == "PreCompact":
        with suppress(OSError):
            conversations.forget_shown(conversation_of(agent, event))


def conversation_of(agent: str, event: dict[str, Any]) -> Conversation:
    """Return the conversation that an event belongs to. A subagent has its own."""
    return Conversation(
        agent, events.first_text(event, "session_id"), events.first_text(event, "agent_id")
    )
