"""lore show."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress, render
from lore_hooks.cli.names import complete_name
from lore_hooks.history import lookup
from lore_hooks.memories import memory


@click.command()
@click.argument("name", shell_complete=complete_name)
@options.at
@options.project
@options.form
@options.source
def show(name: str, at: str | None, path: str | None, form: str, source: str | None) -> None:
    """Show one memory.

    NAME is its name, file stem or id, or the beginning of one.

    \b
    lore show auth-flow
    lore show auth-flow --at yesterday
    """
    project = options.opened(path)
    if at is None:
        with progress.shown():
            memories = recall.memories(project, source=source)
        found = memory.named(memories, name, or_prefix=True)
    else:
        with progress.shown(), recall.history(project) as db:
            found = lookup.whole(project, db, lookup.at(lookup.named(db, name, source), at))
    if form == "json":
        output.json(found.record())
    else:
        output.page(render.whole(found))
