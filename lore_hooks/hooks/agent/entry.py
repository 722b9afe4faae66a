"""`lore-agent-hook`. It runs on every file read, so it imports nothing before it has work.

Whatever happens it exits 0 and complains to no one: an agent takes other codes as a refusal.
"""

import json
import os
import sys

from lore_hooks.hooks.agent import events
from lore_hooks.util import deadline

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

    data = sys.stdin.buffer.read(MAX_INPUT_BYTES)
    event = json.loads(data.decode("utf-8-sig", "replace"))
    kind = events.kind(event)
    if not kind:
        return

    from lore_hooks.hooks import backstop
    from lore_hooks.hooks.agent import conversation_start

    if kind == events.START:
        conversation_start.notice(_agent(argv), event)
        return
    with backstop.armed():
        from lore_hooks.hooks.agent import reminders

        reminders.run(_agent(argv), events.text(event, "cwd") or os.getcwd(), kind, event)


def _agent(argv: list[str]) -> str:
    """Any other flag is passed over, since a later lore may have installed it."""
    for position, argument in enumerate(argv):
        if argument.startswith("--for="):
            return argument.removeprefix("--for=")
        if argument == "--for":
            return "".join(argv[position + 1 : position + 2])
    return ""
