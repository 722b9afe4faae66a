"""lore memories."""

from typing import Any

import click

from lore_hooks.cli import listing, options


@click.command()
@options.project
@options.form
@options.kind
@options.source
@options.sort
@options.all_projects
@click.option("--brief", is_flag=True, help="One line for each memory.")
def memories(**given: Any) -> None:
    """Print all the memories in full.

    \b
    lore memories --brief
    lore memories --type feedback --format json
    """
    listing.show(**given)
