"""lore forget."""

import click

from lore_hooks.cli import options, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.writer import write


@click.command()
@click.argument("name", shell_complete=complete_name)
@options.project
def forget(name: str, path: str | None) -> None:
    """Delete a memory, keeping a copy.

    \b
    lore forget staging-db
    """
    write_report.show(write.forget(options.opened(path), name))
