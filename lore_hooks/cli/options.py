"""Options that several commands share."""

from functools import partial

import click

from lore_hooks import agents
from lore_hooks.cli import output
from lore_hooks.project import Project, open_project

project = click.option(
    "-p",
    "--project",
    "path",
    metavar="PATH",
    type=click.Path(readable=False),
    help="A folder in the project. Default: the working folder.",
)
form = click.option("-f", "--format", "form", type=click.Choice(["text", "json"]), default="text")
kind = click.option("--type", "kind", metavar="TYPE", help="Only this type, such as feedback.")
source = click.option(
    "--source", type=click.Choice(agents.SOURCES), help="Only this agent's notes."
)
limit = partial(click.option, "--limit", type=click.IntRange(min=1), metavar="N", show_default=True)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


def opened(path: str | None, *, outbound: bool = False, in_hook: bool = False) -> Project:
    """The project. Its warnings are printed when the command ends, however it ends."""
    found = open_project(path, outbound=outbound, in_hook=in_hook)
    click.get_current_context().call_on_close(lambda: output.warn(found.warnings))
    return found
