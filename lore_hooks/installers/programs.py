"""Find lore's own programs, and run other people's."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from lore_hooks import masking
from lore_hooks.util import system
from lore_hooks.util.errors import LoreError


def own(name: str) -> str:
    """The absolute path of one of lore's programs, so that nothing depends on PATH."""
    folders = (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0])))
    for folder in folders:
        path = os.path.join(folder, name + system.PROGRAM_SUFFIX)
        if os.access(path, os.X_OK):
            return system.with_slashes(path)
    raise LoreError(f"{name} is not in {folders[0]}. Install lore again, with pip or pipx.")


def run(command: Sequence[str], folder: Path, *, check: bool = True) -> tuple[int, str]:
    """The exit status and the standard output."""
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError as error:
        error.filename = error.filename or command[0]  # Windows does not say what it missed.
        raise
    if check and done.returncode:
        output = masking.mask(_text(done.stdout + done.stderr).strip())
        raise LoreError(f"`{' '.join(command)}` failed:\n{output}")
    return done.returncode, _text(done.stdout).rstrip("\n")


def _text(output: bytes) -> str:
    # On Windows, `os.fsdecode` fails on what a program prints in its code page.
    text = output.decode(sys.getfilesystemencoding(), "surrogateescape")
    return text.replace(os.linesep, "\n")
