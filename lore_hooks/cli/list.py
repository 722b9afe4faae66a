"""lore list."""

from typing import Any

import click

from lore_hooks.cli import options
from lore_hooks.cli.memories import memories


@click.command()
@options.project
@options.form
@options.kind
@options.source
@options.sort
@options.all_projects
def list(**given: Any) -> None:
    """List the memories, one on each line.

    \b
    lore list --sort updated
    lore list --type feedback
    """
    click.get_current_context().invoke(memories, brief=True, **given)
