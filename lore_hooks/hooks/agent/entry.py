"""The entry point of `lore-agent-hook`, which an agent runs on prompts and around tool calls.

It runs on every file read, so the rest of lore is imported only for an event of interest. It always
exits with status 0 and prints no errors, because an agent takes another status as a refusal.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lore_hooks.hooks.agent import events, no_rules
from lore_hooks.util import deadline

MAX_INPUT_BYTES = 64 * 1024 * 1024
# The watchdog cannot interrupt the JSON parser. This much is parsed in milliseconds whatever it
# holds, so an event of no interest need not pay for setting up the hard limit.
SMALL_INPUT_BYTES = 256 * 1024
USAGE = "lore-agent-hook --for AGENT takes an agent's event as its input. See `lore connect`."


def main() -> int:
    """Handle the event on standard input."""
    with _silent(), deadline.Watchdog():
        _run(sys.argv[1:])
    return 0


@contextmanager
def _silent() -> Iterator[None]:
    """Swallow any error, and print its traceback only if LORE_DEBUG is set."""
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
    if len(data) <= SMALL_INPUT_BYTES and _is_idle(*_parse(argv, data)):
        return

    # An exception keeps the event alive, and freeing a huge event takes time. So errors are caught
    # inside the hard limit.
    with deadline.hard_limit(), _silent():
        _handle(*_parse(argv, data))


def _parse(argv: list[str], data: bytes) -> tuple[str, dict[str, object]]:
    """Return the agent's name and its event."""
    return events.translate(_agent_name(argv), json.loads(data.decode("utf-8-sig", "replace")))


def _is_idle(agent: str, event: dict[str, object]) -> bool:
    """Return whether the event certainly needs no answer."""
    kind = events.kind(event)
    if kind == events.BEFORE_TOOL:
        folders = events.project_folders(agent, _folder(event))
        return all(no_rules.is_known(agent, folder) for folder in folders)
    return not kind


def _folder(event: dict[str, object]) -> str:
    return events.first_text(event, "cwd") or os.getcwd()


def _handle(agent: str, event: dict[str, object]) -> None:
    kind = events.kind(event)
    # A large event has not been through the idle check.
    if not kind or _is_idle(agent, event):
        return
    if kind == events.BEFORE_TOOL:
        from lore_hooks.hooks.agent import guard

        guard.run(agent, _folder(event), event)
    elif kind == events.START:
        from lore_hooks.hooks.agent import sessions

        sessions.handle_start(agent, event)
    else:
        from lore_hooks.hooks.agent import reminders

        reminders.run(agent, _folder(event), kind, event)


def _agent_name(argv: list[str]) -> str:
    """Return the value of `--for`. Ignore other flags, which a later lore may have installed."""
    for position, argument in enumerate(argv):
        if argument.startswith("--for="):
            return argument.removeprefix("--for=")
        if argument == "--for":
            return "".join(argv[position + 1 : position + 2])
    return ""
