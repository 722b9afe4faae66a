"""The `lore` command: its entry point and its one error boundary."""

import io
import os
import sys

import click

from lore_hooks.cli import output
from lore_hooks.cli.group import lore
from lore_hooks.util import system
from lore_hooks.util.errors import explain


def _command_for(arguments: list[str]) -> click.Command:
    """Return the command that parses this line: the lenient one for a hook, otherwise `lore`."""
    if "context" in arguments:
        from lore_hooks.cli import context_hook  # Like every subcommand, it is loaded on demand.

        if context_hook.is_asked_for(arguments):
            return context_hook.hook
    return lore


def main() -> None:
    system.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = sys.argv[1:]
        _command_for(arguments).main(arguments, prog_name="lore")
    except KeyboardInterrupt:
        output.note("", "Aborted!")  # As click says it.
        sys.exit(1)
    except Exception as error:
        if os.environ.get("LORE_DEBUG"):
            raise
        output.note(f"lore: {explain(error)}")
        sys.exit(1)
