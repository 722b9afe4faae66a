"""`lore-agent-hook`. It runs on every file read, so it imports nothing before it has work.

Whatever happens it exits 0 and complains to no one: an agent takes other codes as a refusal.
"""

import os
import sys

from lore_hooks.hooks import deadline
from lore_hooks.hooks.agent import events

MAX_INPUT_BYTES = 64 * 1024 * 1024
USAGE = "lore-agent-hook --for AGENT takes an agent's event as its input. See `lore connect`."


def main() -> int:
    try:
        with deadline.Watchdog():
            _run(sys.argv[1:])
    except (Exception, KeyboardInterrupt):
        if os.environ.get("LORE_DEBUG"):
            import traceback

            traceback.print_exc()
    return 0


def _run(argv: list[str]) -> None:
    if "--help" in argv or "-h" in argv or sys.stdin.isatty():
        os.write(1, f"{USAGE}\n".encode())
        return

    import json

    data = sys.stdin.buffer.read(MAX_INPUT_BYTES)
    event = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    kind = events.kind(event)
    if not kind:
        return
    agent = _agent(argv)
    if kind == events.START:
        from lore_hooks.hooks.agent import conversation_start

        conversation_start.notice(agent, event)
        return
    if kind == events.PROMPT:
        from lore_hooks.state import conversations

        conversations.sweep()

    from lore_hooks.hooks.agent import idle

    folder = events.text(event, "cwd") or os.getcwd()
    if idle.is_marked(agent, folder):
        return

    from lore_hooks.hooks import work

    with work.begun():
        from lore_hooks.hooks.agent import reminders

        reminders.run(agent, folder, kind, event)


def _agent(argv: list[str]) -> str:
    """Any other flag is passed over, since a later lore may have installed it."""
    for position, argument in enumerate(argv):
        if argument.startswith("--for="):
            return argument.removeprefix("--for=")
        if argument == "--for":
            return "".join(argv[position + 1 : position + 2])
    return ""
