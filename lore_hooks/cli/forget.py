"""lore forget."""

import click

from lore_hooks.cli import options, output, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.writer import purge, write


@click.command()
@click.argument("name", shell_complete=complete_name)
@click.option("--purge", "erases", is_flag=True, help="Also erase all that lore keeps of it.")
@options.project
def forget(name: str, erases: bool, path: str | None) -> None:
    """Delete a memory. `lore restore` brings it back, unless you purge it.

    \b
    lore forget staging-db
    lore forget leaked-key --purge
    """
    project = options.opened(path)
    if erases:
        output.say(f"Erased {purge.purge(project, name)}.")
    else:
        write_report.show(write.forget(project, name, by_user=True))
