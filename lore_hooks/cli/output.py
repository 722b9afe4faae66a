"""Print, colour, wrap and page the commands' output.

Everything that the commands print passes through here, so that no memory can send control codes to
a terminal.

Long output goes through a pager, as in git. `click.echo_via_pager` is not used because it does not
run the pager through a shell, so `PAGER="a | b"` and `PAGER="LESS=R less"` do not work with it. It
also reads only `PAGER`, does not page when standard input is redirected, and on Windows drops the
backslashes of an unquoted path.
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


def is_terminal() -> bool:
    """Return whether standard output is a terminal."""
    return bool(sys.stdout and sys.stdout.isatty())


@cache
def has_colour() -> bool:
    """Return whether standard output should be coloured."""
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def style(piece: str, **styles: Any) -> str:
    """Return the text without control characters, and in `click.style`'s styles if colour is on."""
    piece = text.printable(piece)
    return click.style(piece, **styles) if styles and has_colour() else piece


def hyperlink(styled_piece: str, path: str) -> str:
    """Return the text as a hyperlink to the file, if the terminal is likely to support that."""
    if not has_colour() or os.environ.get("TERM") == "linux":
        return styled_piece
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{styled_piece}\x1b]8;;\x1b\\"


def columns() -> int:
    """Return the terminal's width."""
    return _terminal_size().columns


def print_styled(lines: Iterable[str]) -> None:
    """Print lines that were built with `style`, wrapped if the output is a terminal."""
    _print(_wrapped(lines) if is_terminal() else lines)


def page(lines: Iterable[str], *, wrap: bool = True) -> None:
    """Print lines that were built with `style`, through a pager if they overflow the terminal."""
    if not is_terminal():
        _print(lines)
        return
    rest = _wrapped(lines) if wrap else iter(lines)
    first = list(islice(rest, _terminal_size().lines))
    command = pager_command()
    if command and len(first) == _terminal_size().lines:
        show_in_pager(command, chain(first, rest))
    else:
        _print(chain(first, rest))


def print_one_screen(lines: Iterable[str], spare: int) -> None:
    """Print as many lines as fit on the terminal, leaving `spare` rows free."""
    rest = _wrapped(lines)
    _print(islice(rest, max(_terminal_size().lines - spare, spare)))
    if any(rest):
        _print(["…"])


def say(*lines: str) -> None:
    """Print plain text, made safe and wrapped if the output is a terminal."""
    print_styled(map(style, lines))


def verbatim(*lines: str) -> None:
    """Print plain text without wrapping it, so that it can be copied or compared."""
    _print(map(style, lines))


def notice(*lines: str) -> None:
    """Print plain text to standard error."""
    _write(sys.stderr, "".join(text.printable(line) + "\n" for line in lines))


def warn(warnings: Iterable[str]) -> None:
    """Print each warning as one line on standard error."""
    notice(*(f"lore: warning: {text.one_line(warning)}" for warning in warnings))


def no_results(form: str, message: str) -> None:
    """Say that nothing was found: on standard error with JSON, so that the output still parses."""
    if form == "json":
        notice(message)
    else:
        say(message)


def report_truncation(shown: int, total: int) -> None:
    """Say on standard error how many results --limit left out, if it left out any."""
    if total > shown:
        notice(f"lore: showing {shown} of {total}; --limit shows more")


def json(value: object, *, indent: int | None = 2) -> None:
    """Print the value as JSON, escaped to ASCII unless the output is UTF-8."""
    is_utf8 = system.is_output_utf8()
    _write(sys.stdout, text.to_json(value, indent=indent, ascii_only=not is_utf8) + "\n")


def pager_command() -> str | None:
    """Return the pager's shell line, or None if no pager is wanted or it is not installed."""
    ctx = click.get_current_context(silent=True)
    if ctx and ctx.find_root().params.get("no_pager"):
        return None
    chosen = os.environ.get("LORE_PAGER", os.environ.get("PAGER", "less")).strip()
    if chosen in ("", "cat") or os.environ.get("TERM") == "dumb":
        return None
    return chosen if shutil.which(_program_name(chosen)) else None


def show_in_pager(command: str, lines: Iterable[str]) -> None:
    """Run the pager and feed it lines as it reads them, so the first screen appears at once."""
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    if os.path.basename(_program_name(command)).removesuffix(system.PROGRAM_SUFFIX) == "less":
        environment["LESS"] = f"-R {environment['LESS']}"
    else:
        # Other pagers would print a hyperlink's escape codes.
        lines = map(text.without_links, lines)
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, bufsize=0, env=environment)
    assert pager.stdin
    try:
        # The user may quit the pager early, and Ctrl-C is the pager's to handle.
        with suppress(OSError, KeyboardInterrupt):
            for line in lines:
                pager.stdin.write(f"{line}\n".encode(sys.stdout.encoding, "backslashreplace"))
    finally:
        pager.stdin.close()
        while pager.returncode is None:
            with suppress(KeyboardInterrupt):
                pager.wait()


def _program_name(command: str) -> str:
    """Return the program that a shell command runs, or "" if the command cannot be parsed."""
    with suppress(ValueError):
        # Variables may be set before it, as in `LESS=R less`.
        for word in shells.split(command):
            if "=" not in word:
                return os.path.expanduser(word)
    return ""


def _terminal_size() -> os.terminal_size:
    # Python 3.10 passes on the 0 of a terminal that does not know its size.
    width, height = shutil.get_terminal_size(DEFAULT_SIZE)
    return os.terminal_size((width or DEFAULT_SIZE.columns, height or DEFAULT_SIZE.lines))


def _wrapped(lines: Iterable[str]) -> Iterator[str]:
    width = columns()
    for block in lines:
        for line in block.split("\n"):
            yield from text.wrap(line, width, text.hanging_indent(line, width))


def _print(lines: Iterable[str]) -> None:
    _write(sys.stdout, "".join(line + "\n" for line in lines))


def _write(stream: TextIO | None, output: str) -> None:
    """Write and flush. Only a failure of standard output, other than a closed pipe, is raised."""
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
