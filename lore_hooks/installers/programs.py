"""Find lore's own programs, and run other people's."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from lore_hooks.util import masking
from lore_hooks.util.errors import LoreError


def own(name: str) -> str:
    """The absolute path of one of lore's programs, so that nothing depends on PATH."""
    folders = (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0])))
    for folder in folders:
        path = os.path.join(folder, name)
        if os.access(path, os.X_OK):
            return path
    raise LoreError(f"{name} is not in {folders[0]}. Install lore again, with pip or pipx.")


def run(command: Sequence[str], folder: Path, *, check: bool = True) -> tuple[int, str]:
    """The exit status and the standard output."""
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if check and done.returncode:
        output = masking.mask(os.fsdecode(done.stdout + done.stderr).strip())
        raise LoreError(f"`{' '.join(command)}` failed:\n{output}")
    return done.returncode, os.fsdecode(done.stdout).rstrip("\n")
