"""lore context."""

import json
import sys

import click

from lore_hooks import agents
from lore_hooks.agents.agent import COMMON_DIALECT, HookDialect
from lore_hooks.cli import options, output
from lore_hooks.hooks.agent import start_up
from lore_hooks.util.errors import explain


@click.command()
@options.project
@click.option(
    "--for",
    "agent",
    type=click.Choice(list(agents.BY_NAME)),
    help="Leave out the store that this agent loads by itself.",
)
@click.option("-f", "--format", "form", type=click.Choice(["text", "hook"]), default="text")
@click.option("--allow-write", is_flag=True, help="Also say what is worth saving.")
def context(path: str | None, agent: str | None, form: str, allow_write: bool) -> None:
    """Print the index that an agent gets at start-up.

    `--format hook` speaks the SessionStart protocol, and always exits 0.

    \b
    lore context --for codex
    """
    if form == "hook":
        _answer_hook(path, agent, allow_write)
        return
    project = options.opened(path, outbound=True)
    index = start_up.index(project, agent, writable=allow_write)
    if index:
        output.say(index.rstrip("\n"))


def _answer_hook(path: str | None, agent: str | None, allow_write: bool) -> None:
    dialect = COMMON_DIALECT
    if agent:
        dialect = agents.BY_NAME[agent].dialect
    try:
        folder = path or _session_folder(dialect)
        project = options.opened(folder, outbound=True, in_hook=True)
        index = start_up.index(project, agent, writable=allow_write)
    except Exception as error:
        output.note(f"lore: {explain(error)}")
        return
    if index:
        output.json(dialect.answer(dialect.start_event, index), indent=None)


def _session_folder(dialect: HookDialect) -> str | None:
    """The folder that the agent names in the hook's input."""
    try:
        if not sys.stdin or sys.stdin.isatty():
            return None
        event = json.loads(sys.stdin.buffer.read())
    except ValueError:
        return None
    if not isinstance(event, dict):
        return None
    folder = event.get(dialect.folder_key)
    if folder and isinstance(folder, str):
        return folder
    return None
