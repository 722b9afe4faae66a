"""lore show."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, render
from lore_hooks.cli.names import complete_name
from lore_hooks.memories import memory


@click.command()
@click.argument("name", shell_complete=complete_name)
@options.project
@options.form
@options.source
def show(name: str, path: str | None, form: str, source: str | None) -> None:
    """Show one memory, by its name, file stem or id.

    \b
    lore show auth-flow
    """
    found = memory.named(recall.memories(options.opened(path), source=source), name)
    if form == "json":
        output.json(found.record())
    else:
        output.styled(render.whole(found))
