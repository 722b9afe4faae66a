"""The `lore` command: who reads its arguments, and its one error boundary."""

import gc
import io
import os
import sys

from lore_hooks.cli import output, shortcut
from lore_hooks.util import system
from lore_hooks.util.errors import explain


def _run(arguments: list[str]) -> None:
    read = shortcut.find(arguments)
    if read:
        read()
        return
    if "context" in arguments:
        from lore_hooks.cli import context_hook

        if context_hook.is_asked_for(arguments):
            if "-h" not in arguments and "--help" not in arguments:
                context_hook.run(arguments)
                return
            arguments = ["context", "--help"]
    from lore_hooks.cli.group import lore

    lore(arguments, prog_name="lore")


def main() -> None:
    # Collect garbage rarely: it would take a tenth of the time of a short command.
    gc.set_threshold(100_000)
    system.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        output.note("", "Aborted!")  # As click says it.
        sys.exit(1)
    except Exception as error:
        if os.environ.get("LORE_DEBUG"):
            raise
        output.note(f"lore: {explain(error)}")
        sys.exit(1)
    finally:
        gc.freeze()  # Spares Python a last collection at exit.
