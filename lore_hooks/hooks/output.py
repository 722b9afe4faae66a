"""A hook's output, which cannot fail."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from lore_hooks import masking
from lore_hooks.util import system, text
from lore_hooks.util.errors import explain

DEFAULT_COLUMNS = 100
# Agents set these for their commands, and some run them in a pseudo-terminal.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "QWEN_CODE",
)


def is_at_terminal() -> bool:
    """Return whether the output goes to a person's terminal, and not to an agent or a pipe."""
    return os.isatty(2) and not any(map(os.environ.get, AGENT_VARIABLES))


def columns() -> int:
    if os.environ.get("COLUMNS", "").isdecimal():
        return int(os.environ["COLUMNS"]) or DEFAULT_COLUMNS
    try:
        return os.get_terminal_size(2).columns or DEFAULT_COLUMNS
    except OSError:
        return DEFAULT_COLUMNS


def say(lines: Sequence[str]) -> None:
    if lines and sys.stderr:
        output = "".join(line + "\n" for line in lines)
        with suppress(OSError):
            system.write_error(output)


def complain(error: Exception) -> None:
    say([text.clip(text.one_line(masking.mask(f"lore: {explain(error)}")), 400)])
