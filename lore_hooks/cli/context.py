"""lore context."""

import click

from lore_hooks import agents
from lore_hooks.cli import context_text, options


@click.command()
@options.project
@click.option(
    "--for",
    "agent",
    type=click.Choice(list(agents.BY_NAME)),
    help="Leave out the store that this agent loads by itself.",
)
# `main` hands `--format hook` to context_hook.py, so only the text form gets here.
@click.option(
    "-f", "--format", type=click.Choice(["text", "hook"]), default="text", expose_value=False
)
@click.option("--allow-write", is_flag=True, help="Also say what is worth saving.")
def context(path: str | None, agent: str | None, allow_write: bool) -> None:
    """Print the index that an agent gets at start-up.

    `--format hook` speaks the SessionStart protocol, and always exits 0.

    \b
    lore context --for codex
    """
    context_text.show(path=path, agent=agent, allow_write=allow_write)
