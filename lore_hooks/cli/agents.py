"""lore context, connect and mcp."""

import gc
import json
import sys

import click

from lore_hooks.cli import options, output
from lore_hooks.hooks.agent import start_up
from lore_hooks.project import locate
from lore_hooks.state import settings
from lore_hooks.util.errors import explain

AGENTS = ["codex", "claude", "gemini", "qwen", "opencode", "pi"]
EDITORS = ["cursor", "vscode"]
# By --remove and --dry-run.
_VERBS = {
    (False, False): "Set up",
    (False, True): "Would set up",
    (True, False): "Removed",
    (True, True): "Would remove",
}


@click.command()
@options.project
@click.option(
    "--for",
    "agent",
    type=click.Choice(AGENTS + EDITORS),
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
    try:
        folder = path or (_session_folder() if form == "hook" else None)
        index = start_up.index(
            options.opened(folder, outbound=True, in_hook=form == "hook"),
            agent,
            writable=allow_write,
        )
    except Exception as error:
        if form != "hook":
            raise
        output.note(f"lore: {explain(error)}")
        return
    if index and form == "hook":
        answer = {"hookEventName": "SessionStart", "additionalContext": index}
        output.json({"hookSpecificOutput": answer}, indent=None)
    elif index:
        output.say(index.rstrip("\n"))


def _session_folder() -> str | None:
    try:
        event = json.loads(sys.stdin.buffer.read()) if sys.stdin and not sys.stdin.isatty() else {}
    except ValueError:
        return None
    folder = event.get("cwd") if isinstance(event, dict) else None
    return folder if folder and isinstance(folder, str) else None


@click.command()
@click.argument("agent", required=False, type=click.Choice(AGENTS + EDITORS), metavar="[AGENT]")
@options.dry_run
@click.option("--remove", is_flag=True, help="Disconnect the agent.")
@click.option("--allow-write", is_flag=True, help="Let it save and delete memories.")
def connect(agent: str | None, dry_run: bool, remove: bool, allow_write: bool) -> None:
    """Let an agent read the memories.

    AGENT is codex, claude, gemini, qwen, opencode or pi; for cursor and vscode it prints a snippet
    to paste. Without one, it shows which are installed and connected.

    \b
    lore connect codex --dry-run
    lore connect gemini --allow-write
    """
    from lore_hooks.installers import clients
    from lore_hooks.installers import connect as connection

    known = clients.clients(settings.load(locate(None).common_dir))
    if not agent:
        if remove or allow_write:
            raise click.UsageError("name the AGENT")
        output.say(*(f"{name:10}{connection.status(name, known[name])}" for name in known))
        return
    commands = connection.commands(agent, allow_write=allow_write)
    if agent in EDITORS:
        file, snippet = clients.snippet(agent, commands)
        output.note(f"{'Delete this from' if remove else 'Add this to'} {file}:")
        output.say(snippet)
        return
    client = known[agent]
    plans = connection.plan(client, None if remove else commands)
    if not dry_run:
        connection.apply(plans)
    verb = _VERBS[remove, dry_run]
    for plan in plans:
        output.say(f"{verb} {' and '.join(plan.what)} in {plan.path}")
        if dry_run:
            output.say(*(f"  {line}" for line in plan.changed_lines()))
    if remove:
        if not plans:
            output.say(f"Nothing to change: {client.title} is not connected.")
        return
    steps = list(client.left_to_user)
    if plans:
        steps.insert(0, f"Start {client.title} anew.")
    else:
        output.say(f"Nothing to change: {client.title} is already connected.")
    if allow_write:
        output.say(f"{client.title} may read the memories, and may also save and delete them.")
    else:
        output.say(
            f"{client.title} may read the memories, and may not change them (--allow-write)."
        )
    if steps:
        output.say("Left for you:")
        for step in steps:
            output.say(f"  {step}")


@click.group()
def mcp() -> None:
    """The MCP server."""


@mcp.command()
@click.option("--allow-write", is_flag=True, help="Add the tool memory_write.")
def serve(allow_write: bool) -> None:
    """Serve the memories over standard input and output.

    Agents start this themselves: see `lore connect`.
    """
    from lore_hooks.server.app import build

    gc.set_threshold(700)  # Python's default again: unlike the other commands, this one lives on.
    build(allow_write=allow_write).run()
