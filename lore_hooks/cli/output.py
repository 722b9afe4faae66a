"""All that the commands print passes through here, so no memory can steer a terminal."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any, TextIO

import click

from lore_hooks.util import text


def _write(stream: TextIO | None, output: str) -> None:
    if stream is None:
        return
    try:
        stream.write(output)
        stream.flush()
    except OSError as error:
        # Discard what is still buffered, so that the flush at exit does not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise


def is_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())


@cache
def _has_colour() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def style(piece: str, **styles: Any) -> str:
    """Make a piece of a line safe, and colour it on a terminal."""
    piece = text.printable(piece)
    if styles and _has_colour():
        return click.style(piece, **styles)
    return piece


def styled(lines: Iterable[str]) -> None:
    """Print lines whose every piece has been through `style`."""
    _write(sys.stdout, "".join(line + "\n" for line in lines))


def say(*lines: str) -> None:
    styled(map(style, lines))


def note(*lines: str) -> None:
    _write(sys.stderr, "".join(text.printable(line) + "\n" for line in lines))


def warn(warnings: Iterable[str]) -> None:
    note(*(f"lore: warning: {text.one_line(warning)}" for warning in warnings))


def no_results(form: str, message: str) -> None:
    """With JSON the message goes to standard error, so that the output still parses."""
    if form == "json":
        note(message)
    else:
        say(message)


def note_if_cut(shown: int, total: int) -> None:
    if total > shown:
        note(f"lore: showing {shown} of {total}; --limit shows more")


def json(value: object, *, indent: int | None = 2) -> None:
    is_utf8 = sys.stdout and sys.stdout.encoding.lower().replace("-", "") == "utf8"
    _write(sys.stdout, text.to_json(value, indent=indent, ascii_only=not is_utf8) + "\n")
