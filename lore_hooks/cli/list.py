"""lore list."""

import click

from lore_hooks.cli import listing, options


@click.command()
@options.project
@options.form
@options.kind
@options.source
@listing.sort
@listing.all_projects
def list(
    path: str | None, form: str, kind: str | None, source: str | None, sort: str, all_projects: bool
) -> None:
    """List the memories, one on each line.

    \b
    lore list --sort updated
    lore list --type feedback
    """
    listing.show(path, form, kind, source, sort, brief=True, all_projects=all_projects)
