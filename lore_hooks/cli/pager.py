"""Send long output through a pager, as git does.

`click.echo_via_pager` does not run the pager through a shell, so `PAGER="a | b"` and
`PAGER="LESS=R less"` do not work with it. It also reads only `PAGER`, does not page when standard
input is redirected, and on Windows drops the backslashes of an unquoted path.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

from lore_hooks.util import shells, system, wrapping


def command() -> str | None:
    """Return the pager's shell line, or None if no pager is wanted or it is not installed."""
    chosen = os.environ.get("LORE_PAGER", os.environ.get("PAGER", "less")).strip()
    if chosen in ("", "cat") or os.environ.get("TERM") == "dumb":
        return None
    if not shutil.which(_program(chosen)):
        return None
    return chosen


def _program(line: str) -> str:
    with suppress(ValueError):
        # Variables may be set before it, as in `LESS=R less`.
        for word in shells.split(line):
            if "=" not in word:
                return os.path.expanduser(word)
    return ""


def show(line: str, lines: Iterable[str]) -> None:
    """Run the pager and feed it lines as it takes them, so the first screen comes at once."""
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    if os.path.basename(_program(line)).removesuffix(system.PROGRAM_SUFFIX) == "less":
        environment["LESS"] = f"-R {environment['LESS']}"
    else:
        # Other pagers print a link's escape codes.
        lines = map(wrapping.without_links, lines)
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
