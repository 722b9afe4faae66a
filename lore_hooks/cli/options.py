"""Options that several commands share."""

from functools import partial

import click

from lore_hooks import agents
from lore_hooks.cli import opening, output
from lore_hooks.project import Project

project = click.option(
    "-p",
    "--project",
    "path",
    metavar="PATH",
    type=click.Path(readable=False),
    help="A folder in the project. Default: the working folder.",
)
form = click.option("-f", "--format", "form", type=click.Choice(output.FORMS), default="text")
kind = click.option("--type", "kind", metavar="TYPE", help="Only this type, such as feedback.")
source = click.option(
    "--source", type=click.Choice(agents.SOURCES), help="Only this agent's notes."
)
sort = click.option(
    "--sort",
    type=click.Choice(["name", "updated"]),
    default="name",
    help="By name, or with the newest first.",
)
all_projects = click.option("--all", "all_projects", is_flag=True, help="Of every project.")
limit = partial(click.option, "--limit", type=click.IntRange(min=1), metavar="N", show_default=True)
since = click.option(
    "--since", metavar="WHEN", help="Only from then on: a date, yesterday or '3 days'."
)
at = click.option(
    "--at", metavar="VERSION|WHEN", help="A version from `lore log`, or the one of that time."
)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


def opened(path: str | None, *, outbound: bool = False) -> Project:
    """The project. Its warnings are printed when the command ends, however it ends."""
    context = click.get_current_context()
    return context.with_resource(opening.opened(path, outbound=outbound))
