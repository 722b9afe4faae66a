"""What the start of a conversation, or its compaction, means for the reminders."""

from contextlib import suppress
from typing import Any

from lore_hooks.hooks.agent import events
from lore_hooks.state import conversations
from lore_hooks.state.conversations import Conversation

# After these the model has none of the text that was added.
_FORGETTING = ("compact", "clear")


def notice(agent: str, event: dict[str, Any]) -> None:
    conversations.sweep()
    if event.get("source") in _FORGETTING:
        with suppress(OSError):
            conversations.restart(of(agent, event))


def of(agent: str, event: dict[str, Any]) -> Conversation:
    return Conversation(agent, events.text(event, "session_id"), events.text(event, "agent_id"))
