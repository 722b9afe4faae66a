"""Options that several commands share."""

from functools import partial

import click

from lore_hooks import agents
from lore_hooks.cli import history_notice, output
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
since = click.option(
    "--since", metavar="WHEN", help="Only from then on: a date, yesterday or '3 days'."
)
at = click.option(
    "--at", metavar="VERSION|WHEN", help="A version from `lore log`, or the one of that time."
)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


def opened(path: str | None, *, outbound: bool = False, in_hook: bool = False) -> Project:
    """The project. Its warnings are printed when the command ends, however it ends."""
    found = open_project(path, outbound=outbound, in_hook=in_hook)
    context = click.get_current_context()
    context.call_on_close(lambda: output.warn(found.warnings))
    if not outbound:
        context.call_on_close(lambda: history_notice.give(found))
    return found
