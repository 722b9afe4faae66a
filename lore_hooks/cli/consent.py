"""Ask once before a command changes things."""

import click

from lore_hooks.cli import asking, output

yes = click.option("-y", "--yes", is_flag=True, help="Go ahead without asking.")


def need_terminal() -> None:
    if not asking.is_possible():
        raise click.UsageError(
            "there is no terminal to ask in, so nothing was changed. "
            "Add --yes to go ahead, or --dry-run to see what would change."
        )


def ask(*, default: bool) -> None:
    """Ends the command unless the user agrees."""
    if not click.confirm("Go ahead?", default=default):
        output.say("Nothing was changed.")
        raise click.exceptions.Exit(1)
