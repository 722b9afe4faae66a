"""All that the commands print passes through here, so no memory can steer a terminal.

Send long output through a pager, as git does.

`click.echo_via_pager` does not run the pager through a shell, so `PAGER="a | b"` and
`PAGER="LESS=R less"` do not work with it. It also reads only `PAGER`, does not page when standard
input is redirected, and on Windows drops the backslashes of an unquoted path.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import click

from lore_hooks.util import shells, system, text

FORMATS = ["text", "json"]
DEFAULT_SIZE = os.terminal_size((80, 24))


def _write(stream: TextIO | None, output: str) -> None:
    if stream is None:
        return
    try:
        stream.write(output)
        stream.flush()
    except OSError as error:
        # Discard what is still buffered, so that the flush at exit does not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not system.is_closed_pipe(error):
            raise


def is_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())


@cache
def has_colour() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def style(piece: str, **styles: Any) -> str:
    """Make a piece of a line safe, and colour it on a terminal."""
    piece = text.printable(piece)
    if styles and has_colour():
        return click.style(piece, **styles)
    return piece


def hyperlink(styled_piece: str, path: str) -> str:
    """Let a click on it open the file, in the terminals that can."""
    if not has_colour() or os.environ.get("TERM") == "linux":
        return styled_piece
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{styled_piece}\x1b]8;;\x1b\\"


def _terminal_size() -> os.terminal_size:
    # Python 3.10 passes on the 0 of a terminal that does not know its size.
    width, height = shutil.get_terminal_size(DEFAULT_SIZE)
    return os.terminal_size((width or DEFAULT_SIZE.columns, height or DEFAULT_SIZE.lines))


def columns() -> int:
    return _terminal_size().columns


def _wrapped(lines: Iterable[str]) -> Iterator[str]:
    width = columns()
    for block in lines:
        for line in block.split("\n"):
            yield from text.wrap(line, width, text.hanging_indent(line, width))


def _print(lines: Iterable[str]) -> None:
    _write(sys.stdout, "".join(line + "\n" for line in lines))


def print_styled(lines: Iterable[str]) -> None:
    """Print lines whose every piece has been through `style`. A terminal gets them wrapped."""
    if is_terminal():
        lines = _wrapped(lines)
    _print(lines)


def page(lines: Iterable[str], *, wrap: bool = True) -> None:
    """Like `styled`, but what is longer than the terminal goes to a pager."""
    if not is_terminal():
        _print(lines)
        return
    rest = iter(lines)
    if wrap:
        rest = _wrapped(rest)
    first = list(islice(rest, _terminal_size().lines))
    command = pager_command()
    if command and len(first) == _terminal_size().lines:
        show_in_pager(command, chain(first, rest))
    else:
        _print(chain(first, rest))


def print_one_screen(lines: Iterable[str], spare: int) -> None:
    """As much as fits on the terminal with some lines to spare."""
    rest = _wrapped(lines)
    _print(islice(rest, max(_terminal_size().lines - spare, spare)))
    if any(rest):
        _print(["…"])


def say(*lines: str) -> None:
    print_styled(map(style, lines))


def verbatim(*lines: str) -> None:
    """For text that is to be copied or compared, which wrapping would change."""
    _print(map(style, lines))


def notice(*lines: str) -> None:
    _write(sys.stderr, "".join(text.printable(line) + "\n" for line in lines))


def warn(warnings: Iterable[str]) -> None:
    notice(*(f"lore: warning: {text.one_line(warning)}" for warning in warnings))


def no_results(form: str, message: str) -> None:
    """With JSON the message goes to standard error, so that the output still parses."""
    if form == "json":
        notice(message)
    else:
        say(message)


def report_truncation(shown: int, total: int) -> None:
    if total > shown:
        notice(f"lore: showing {shown} of {total}; --limit shows more")


def json(value: object, *, indent: int | None = 2) -> None:
    is_utf8 = system.is_output_utf8()
    _write(sys.stdout, text.to_json(value, indent=indent, ascii_only=not is_utf8) + "\n")


def pager_command() -> str | None:
    """Return the pager's shell line, or None if no pager is wanted or it is not installed."""
    chosen = os.environ.get("LORE_PAGER", os.environ.get("PAGER", "less")).strip()
    if chosen in ("", "cat") or os.environ.get("TERM") == "dumb":
        return None
    if not shutil.which(_program_name(chosen)):
        return None
    return chosen


def _program_name(line: str) -> str:
    with suppress(ValueError):
        # Variables may be set before it, as in `LESS=R less`.
        for word in shells.split(line):
            if "=" not in word:
                return os.path.expanduser(word)
    return ""


def show_in_pager(line: str, lines: Iterable[str]) -> None:
    """Run the pager and feed it lines as it takes them, so the first screen comes at once."""
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    if os.path.basename(_program_name(line)).removesuffix(system.PROGRAM_SUFFIX) == "less":
        environment["LESS"] = f"-R {environment['LESS']}"
    else:
        # Other pagers print a link's escape codes.
        lines = map(text.without_links, lines)
    pager = subprocess.Popen(line, shell=True, stdin=subprocess.PIPE, bufsize=0, env=environment)
    assert pager.stdin
    try:
        # It may be closed before the end, and Ctrl-C is meant for it.
        with suppress(OSError, KeyboardInterrupt):
            for one in lines:
                pager.stdin.write(f"{one}\n".encode(sys.stdout.encoding, "backslashreplace"))
    finally:
        pager.stdin.close()
        while pager.returncode is None:
            with suppress(KeyboardInterrupt):
                pager.wait()
