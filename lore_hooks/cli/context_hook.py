"""`lore context --format hook`, which never fails. It avoids click, which exits 2 on a bad flag."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lore_hooks.cli import output
from lore_hooks.hooks import deadline
from lore_hooks.util import system
from lore_hooks.util.errors import explain

MAX_SECONDS = 9
# A caller that leaves standard input open still gets the index, after this wait.
MAX_INPUT_SECONDS = 3
MAX_INPUT_BYTES = 4_000_000


def is_asked_for(arguments: list[str]) -> bool:
    words = [word for word in arguments if not word.startswith("-")]
    return words[:1] == ["context"] and "hook" in _values(arguments, "--format", "-f")


def run(arguments: list[str]) -> None:
    with _never_failing(), deadline.Watchdog(MAX_SECONDS):
        agent = _last(_values(arguments, "--for"))
        event = _event()
        with _never_failing():
            from lore_hooks.hooks.agent import conversation_start

            conversation_start.notice(agent, event)

        from lore_hooks.hooks import backstop

        path = _last(_values(arguments, "--project", "-p"))
        with backstop.armed(MAX_SECONDS):
            _answer(agent, event, path, "--allow-write" in arguments)


@contextmanager
def _never_failing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        output.note(f"lore: {explain(error)}")
    except KeyboardInterrupt:
        sys.exit(0)


def _values(arguments: list[str], long: str, short: str = "") -> list[str]:
    """Every value that is given for one option, in any spelling."""
    values = []
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word == long or (short and word == short):
            if not following.startswith("-"):
                values.append(following)
        elif word.startswith(f"{long}="):
            values.append(word.removeprefix(f"{long}="))
        elif short and word.startswith(short):
            values.append(word.removeprefix(short).removeprefix("="))
    return values


def _last(values: list[str]) -> str:
    if values:
        return values[-1]
    return ""


def _event() -> dict[str, Any]:
    """The hook's input. It is empty unless that is a JSON object."""
    try:
        event = json.loads(_input())
    except (OSError, ValueError, RecursionError):
        return {}
    if isinstance(event, dict):
        return event
    return {}


def _input() -> bytes:
    if not sys.stdin or sys.stdin.isatty():
        return b""
    data = b""
    while len(data) < MAX_INPUT_BYTES:
        if not system.has_input(MAX_INPUT_SECONDS):
            break
        piece = os.read(0, MAX_INPUT_BYTES)
        if not piece:
            break
        data += piece
    return data


def _answer(agent: str, event: dict[str, Any], path: str, writable: bool) -> None:
    from lore_hooks import agents
    from lore_hooks.agents.agent import COMMON_DIALECT
    from lore_hooks.hooks.agent import start_up
    from lore_hooks.project import open_project

    dialect = COMMON_DIALECT
    if agent in agents.BY_NAME:
        dialect = agents.BY_NAME[agent].dialect
    folder = path or event.get(dialect.folder_key)
    if not isinstance(folder, str):
        folder = ""
    project = open_project(folder or None, outbound=True, in_hook=True)
    try:
        index = start_up.index(project, agent, writable=writable)
        if index:
            output.json(dialect.answer(dialect.start_event, index), indent=None)
    finally:
        output.warn(project.warnings)
