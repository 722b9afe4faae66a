"""lore context."""

import click

from lore_hooks import agents
from lore_hooks.cli import context_hook, options, output
from lore_hooks.recall import startup_index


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
        context_hook.run(agent or "", path, writable=allow_write)
        return
    index = startup_index.index(options.opened(path, outbound=True), agent, writable=allow_write)
    if index:
        output.verbatim(index.rstrip("\n"))
