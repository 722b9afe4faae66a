"""lore memories."""

import click

from lore_hooks.cli import listing, options


@click.command()
@options.project
@options.form
@options.kind
@options.source
@listing.sort
@listing.all_projects
@click.option("--brief", is_flag=True, help="One line for each memory.")
def memories(
    path: str | None,
    form: str,
    kind: str | None,
    source: str | None,
    sort: str,
    brief: bool,
    all_projects: bool,
) -> None:
    """Print all the memories in full.

    \b
    lore memories --brief
    lore memories --type feedback --format json
    """
    listing.show(path, form, kind, source, sort, brief=brief, all_projects=all_projects)
