"""Ask the user at a terminal to choose an action or to confirm a change."""

import sys
from collections.abc import Sequence

import click

from lore_hooks.cli import output

QUIT = "quit"

yes = click.option("-y", "--yes", is_flag=True, help="Go ahead without asking.")
only_me = click.option(
    "--only-me/--whole-team",
    default=None,
    help="Turn lore's pre-commit hooks off for you alone, or delete all but lore-check from the "
    "shared .pre-commit-config.yaml.",
)


def is_interactive() -> bool:
    """Return whether both standard input and standard output are terminals."""
    return bool(sys.stdin and sys.stdin.isatty()) and output.is_terminal()


def choose(choices: Sequence[str]) -> str:
    """Ask until the user types one of the choices or its beginning, and return that choice.

    QUIT is always offered, and Ctrl-D also chooses it.
    """
    choices = [*choices, QUIT]
    prompt = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices) + "? "
    while True:
        try:
            answer = input(prompt).strip().lower()
        except UnicodeDecodeError:
            continue
        except EOFError:
            output.say("")
            return QUIT
        for choice in choices:
            if answer and choice.startswith(answer):
                return choice


def ask_yes_or_no(question: str) -> bool:
    """Return whether the user answers yes. No answer means no, and so does the end of input."""
    try:
        return click.confirm(question, default=False)
    except click.Abort as abort:
        # Click reports Ctrl-C in the same way, and that must still stop the command.
        if not isinstance(abort.__context__, EOFError):
            raise
        output.say("")
        return False


def require_terminal() -> None:
    """Raise a usage error if there is no terminal in which to ask for confirmation."""
    if not is_interactive():
        raise click.UsageError(
            "there is no terminal to ask in, so nothing was changed. "
            "Add --yes to go ahead, or --dry-run to see what would change."
        )


def confirm_or_exit(*, default: bool) -> None:
    """Ask whether to go ahead, and exit with status 1 unless the user agrees."""
    if not click.confirm("Go ahead?", default=default):
        output.say("Nothing was changed.")
        raise click.exceptions.Exit(1)
