"""`lore-agent-hook`. It runs on every file read, so it imports nothing before it has work.

Whatever happens it exits 0 and complains to no one: an agent takes other codes as a refusal.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lore_hooks.hooks.agent import events
from lore_hooks.util import deadline

MAX_INPUT_BYTES = 64 * 1024 * 1024
# The watchdog cannot interrupt the JSON parser. This much is parsed in milliseconds whatever it
# holds, so an event of no interest need not pay for loading the backstop.
SMALL_INPUT_BYTES = 256 * 1024
USAGE = "lore-agent-hook --for AGENT takes an agent's event as its input. See `lore connect`."


def main() -> int:
    with _silent(), deadline.Watchdog():
        _run(sys.argv[1:])
    return 0


@contextmanager
def _silent() -> Iterator[None]:
    try:
        yield
    except (Exception, KeyboardInterrupt):
        if os.environ.get("LORE_DEBUG"):
            import traceback

            traceback.print_exc()


def _run(argv: list[str]) -> None:
    if "--help" in argv or "-h" in argv or sys.stdin.isatty():
        os.write(1, f"{USAGE}\n".encode())
        return

    data = sys.stdin.buffer.read(MAX_INPUT_BYTES)
    if len(data) <= SMALL_INPUT_BYTES and not events.kind(_parse(data)):
        return

    from lore_hooks.util import deadline

    # An error holds on to the event, and freeing a huge one takes time too, so it ends in here.
    with deadline.hard_limit(), _silent():
        _handle(_agent_name(argv), _parse(data))


def _parse(data: bytes) -> dict[str, object]:
    event: dict[str, object] = json.loads(data.decode("utf-8-sig", "replace"))
    return event


def _handle(agent: str, event: dict[str, object]) -> None:
    kind = events.kind(event)
    if kind == events.START:
        from lore_hooks.hooks.agent import sessions

        sessions.handle_start(agent, event)
    elif kind:
        from lore_hooks.hooks.agent import reminders

        reminders.run(agent, events.first_text(event, "cwd") or os.getcwd(), kind, event)


def _agent_name(argv: list[str]) -> str:
    """Any other flag is passed over, since a later lore may have installed it."""
    for position, argument in enumerate(argv):
        if argument.startswith("--for="):
            return argument.removeprefix("--for=")
        if argument == "--for":
            return "".join(argv[position + 1 : position + 2])
    return ""
