"""The commands that agents run: `lore context` and `lore mcp`.

`lore context --format hook` always exits 0. An agent's settings may have been written by another
version of lore, and status 2 can block the agent. So `main` gives such a command line to a lenient
click command, which accepts any arguments.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from lore_hooks import agents
from lore_hooks.cli import options, output
from lore_hooks.hooks.agent import events, sessions
from lore_hooks.project import open_project
from lore_hooks.recall import startup_index
from lore_hooks.util import deadline, system
from lore_hooks.util.errors import explain

MAX_SECONDS = 9
# A caller that leaves standard input open still gets the index, after this wait.
MAX_INPUT_SECONDS = 3
MAX_INPUT_BYTES = 4_000_000

# The value may be anything, may be missing, and may be written as in `-f=hook`.
_lenient_option = partial(
    click.option, is_flag=False, flag_value="", type=lambda value: value.removeprefix("=")
)


@click.command()
@options.project
@click.option(
    "--for",
    "agent",
    type=click.Choice(list(agents.CONNECTABLE)),
    help="Leave out the store that this agent loads by itself.",
)
@click.option("-f", "--format", "form", type=click.Choice(["text", "hook"]), default="text")
@click.option("--allow-write", is_flag=True, help="Also say what is worth saving.")
def context_command(path: str | None, agent: str | None, form: str, allow_write: bool) -> None:
    """Print the index that an agent gets at start-up.

    `--format hook` speaks the SessionStart protocol, and always exits 0.

    \b
    lore context --for codex
    """
    if form == "hook":
        _run_session_hook(agent or "", path, writable=allow_write)
        return
    index = startup_index.index(
        options.load_project(path, outbound=True), agent, writable=allow_write
    )
    if index:
        output.verbatim(index.rstrip("\n"))


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@_lenient_option("-f", "--format", "forms", multiple=True)
@_lenient_option("-p", "--project", "path")
@_lenient_option("--for", "agent")
# Flags end up in `others`, because click refuses a declared flag that is given a value.
@click.argument("others", nargs=-1, type=click.UNPROCESSED)
def lenient_hook_command(
    forms: tuple[str, ...], path: str | None, agent: str | None, others: tuple[str, ...]
) -> None:
    """Run the hook from a whole `lore` command line, ignoring whatever is unknown."""
    if "-h" in others or "--help" in others:
        context_command.main(["--help"], "lore context", help_option_names=["-h", "--help"])
    else:
        _run_session_hook(agent or "", path, writable="--allow-write" in others)


def is_hook_invocation(arguments: list[str]) -> bool:
    """Return whether the command is `context` and any of its formats is `hook`."""
    given = lenient_hook_command.make_context("lore", list(arguments)).params
    command = next((word for word in given["others"] if not word.startswith("-")), None)
    return command == "context" and "hook" in given["forms"]


@click.group()
def mcp_command() -> None:
    """The MCP server."""


@mcp_command.command()
@click.option("--allow-write", is_flag=True, help="Add the tool memory_write.")
def serve(allow_write: bool) -> None:
    """Serve the memories over standard input and output.

    Agents start this themselves: see `lore connect`.
    """
    from lore_hooks.server.app import build  # The mcp library is slow to import.

    build(allow_write=allow_write).run()


def _run_session_hook(agent: str, path: str | None, *, writable: bool) -> None:
    """Answer the SessionStart event on standard input, within the time limit."""
    with _reporting_errors(), deadline.Watchdog(MAX_SECONDS), deadline.hard_limit(MAX_SECONDS):
        agent, event = events.translate(agent, _read_event())
        with _reporting_errors():
            sessions.handle_start(agent, event)
        _print_hook_answer(agent, event, path, writable)


@contextmanager
def _reporting_errors() -> Iterator[None]:
    """Print an exception instead of raising it, and exit 0 on Ctrl-C."""
    try:
        yield
    except Exception as error:
        output.notice(f"lore: {explain(error)}")
    except KeyboardInterrupt:
        sys.exit(0)


def _read_event() -> dict[str, Any]:
    """Return the JSON object on standard input, or an empty dict if there is none."""
    try:
        event = json.loads(_read_input())
    except (OSError, ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


def _read_input() -> bytes:
    """Return standard input, giving up when it stalls or reaches the size limit."""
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


def _print_hook_answer(agent: str, event: dict[str, Any], path: str | None, writable: bool) -> None:
    """Print the start-up index as the JSON that this agent expects from a hook."""
    dialect = agents.dialect_of(agent)
    folder = path or events.start_folder(agent) or event.get(dialect.folder_key)
    if not isinstance(folder, str):
        folder = ""
    project = open_project(folder or None, outbound=True, in_hook=True)
    try:
        index = startup_index.index(project, agent, writable=writable)
        if index:
            output.json(dialect.answer(dialect.start_event, index), indent=None)
    finally:
        output.warn(project.warnings)
