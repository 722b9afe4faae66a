"""Ask a person at a terminal to choose."""

import sys
from collections.abc import Sequence

from lore_hooks.cli import output

QUIT = "quit"


def is_possible() -> bool:
    return bool(sys.stdin and sys.stdin.isatty()) and output.is_terminal()


def choose(choices: Sequence[str]) -> str:
    """One of `choices`, typed whole or in part. QUIT is always offered, and is Ctrl-D."""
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
