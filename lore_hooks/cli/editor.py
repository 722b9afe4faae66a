"""Run the user's editor.

`click.edit` stops waiting at a Ctrl-C that was meant for the editor, and does not report the exit
status. Its use of a shell also depends on the version: click 8.2 lets the shell expand `$` in the
file's path, and 8.5 uses no shell, so `EDITOR="~/bin/edit"` fails.
"""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from lore_hooks.cli import asking
from lore_hooks.util import shells, system
from lore_hooks.util.errors import LoreError


def command() -> str:
    for variable in ("VISUAL", "EDITOR"):
        value = os.environ.get(variable, "").strip()
        if value:
            return value
    if not asking.is_possible():
        raise LoreError("there is no terminal for an editor. Set EDITOR, or use `lore remember`.")
    for program in system.EDITORS:
        if shutil.which(program):
            return program
    raise LoreError("no editor was found. Set VISUAL or EDITOR.")


def run(editor: str, path: Path) -> None:
    """Run `editor`, a line for the shell as in git, with the path as an argument."""
    # Ctrl-C is the editor's to handle. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run(shells.with_file(editor, str(path)), check=False).returncode
    except (OSError, ValueError) as error:
        raise LoreError(f"the editor `{editor}` could not be started: {error}") from None
    finally:
        signal.signal(signal.SIGINT, before)
    if status:
        raise LoreError(f"the editor `{editor}` failed with status {status}")
