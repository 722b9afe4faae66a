"""Keep a hook from ever holding git up: a time limit, and output that cannot fail."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from lore_hooks import text
from lore_hooks.errors import explain

# With Python's start-up, this makes two seconds.
MAX_SECONDS = 1.8
DEFAULT_COLUMNS = 100

T = TypeVar("T")


def in_time(work: Callable[[], T]) -> T:
    """The result of `work`. If it is late, the process ends here; SQLite survives that."""
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    # A thread rather than an alarm, which a read from a stalled mount would outlast.
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(MAX_SECONDS)
    if thread.is_alive():
        say(["lore: out of time; the next run carries on from here"])
        os._exit(0)
    if errors:
        raise errors[0]
    return results[0]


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
            # Unbuffered, or a closed pipe would fail the flush at exit and with it the hook.
            os.write(2, output.encode(sys.stderr.encoding, "replace"))


def complain(error: Exception) -> None:
    from lore_hooks.masking import mask

    say([text.clip(text.one_line(mask(f"lore: {explain(error)}")), 400)])
