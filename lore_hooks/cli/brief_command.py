"""The command `lore brief`."""

import click

from lore_hooks.cli import options, output, progress
from lore_hooks.recall import brief


@click.command()
@options.project
@options.form
def brief_command(path: str | None, form: str) -> None:
    """Say where work stopped, what is next, and which rules hold.

    This is the page that an agent gets from the tool lore_brief, with secrets masked.

    \b
    lore brief
    lore brief --format json
    """
    project = options.load_project(path, outbound=True)
    with progress.spinner():
        found = brief.compose(project)
    if form == "json":
        output.json(found.record())
    elif output.is_terminal():
        from lore_hooks.cli import markdown  # It loads rich, which is slow to import.

        output.page(markdown.render_lines(found.markdown(), indent=0))
    else:
        output.verbatim(found.markdown().rstrip("\n"))
