"""lore restore."""

from pathlib import Path

import click

from lore_hooks.cli import options, write_report
from lore_hooks.writer import copies, write


@click.command()
@click.argument("copy", type=click.Path(path_type=Path))
@options.project
def restore(copy: Path, path: str | None) -> None:
    """Bring back an overwritten or deleted memory.

    `lore remember` and `lore forget` print the whole command, with the path of the COPY. It
    goes back to the project that it is from, unless --project names another.
    """
    write_report.show(write.restore(options.opened(path or copies.project_of(copy)), copy))
