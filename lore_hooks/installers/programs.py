"""Find lore's console scripts, run other programs, and recognise shell scripts."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from lore_hooks import masking
from lore_hooks.util import system
from lore_hooks.util.errors import LoreError

_SHELL = re.compile(r"(?:a|ba|da|k|mk|z)?sh(?:-?\d[\d.]*|-static|\.exe)?")
# No system reads more of the first line than this.
_MAX_SHEBANG_LENGTH = 512
_ENV_OPTIONS_WITH_VALUE = {"-a", "-C", "-P", "-u", "--argv0", "--chdir", "--unset"}
_SPLIT_OPTION = re.compile(r"\A(?:-[iv]*S|--split-string=?)")
# How a file hides its line of shell from Python, Node, Perl, Tcl or Scheme.
_HIDDEN_SHELL_LINE = re.compile(
    rb"""(?m)^(?:['"](?:['":]|exec|true)|//|eval ['"]exec|#\||#.*\\$)"""
)


def script_path(name: str) -> str:
    """Return the absolute path of one of lore's console scripts, so that PATH is not needed."""
    folders = (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0])))
    for folder in folders:
        path = os.path.join(folder, name + system.PROGRAM_SUFFIX)
        if os.access(path, os.X_OK):
            return system.with_slashes(path)
    raise LoreError(f"{name} is not in {folders[0]}. Install lore again, with pip or pipx.")


def run(command: Sequence[str], folder: Path, *, check: bool = True) -> tuple[int, str]:
    """Run a command in `folder`, and return its exit status and standard output.

    With `check`, a failure raises LoreError with the command's output, masked.
    """
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError as error:
        error.filename = error.filename or command[0]  # Windows does not say what it missed.
        raise
    if check and done.returncode:
        output = masking.mask(_decode_output(done.stdout + done.stderr).strip())
        raise LoreError(f"`{' '.join(command)}` failed:\n{output}")
    return done.returncode, _decode_output(done.stdout).rstrip("\n")


def is_shell_script(source: bytes) -> bool:
    """Return whether a hook file is a shell script, and so can take lore's lines of shell."""
    first, line_end, rest = source.partition(b"\n")
    if (
        not first.startswith(b"#!")
        or not line_end
        or len(first) > _MAX_SHEBANG_LENGTH
        or b"\r" in first
    ):
        return False
    if not _SHELL.fullmatch(_interpreter(os.fsdecode(first[2:]))):
        return False
    return not _runs_another_interpreter(rest)


def _decode_output(output: bytes) -> str:
    # On Windows, `os.fsdecode` fails on what a program prints in its code page.
    text = output.decode(sys.getfilesystemencoding(), "surrogateescape")
    return text.replace(os.linesep, "\n")


def _interpreter(line: str) -> str:
    """Return the name of the program that a `#!` line runs, looking past env and busybox."""
    try:
        words = shlex.split(line)
    except ValueError:
        return ""
    while words:
        name = os.path.basename(words.pop(0))
        if name == "env":
            words = _command_of_env(words)
        elif name != "busybox":
            return name
    return ""


def _command_of_env(words: list[str]) -> list[str]:
    """Return the command among `env`'s arguments, without its options and variables."""
    while words:
        word = _SPLIT_OPTION.sub("", words.pop(0))
        if word in _ENV_OPTIONS_WITH_VALUE or re.fullmatch("-[iv]+[aCPu]", word):
            del words[:1]
        elif word and not word.startswith("-") and "=" not in word:
            return [word, *words]
    return []


def _runs_another_interpreter(body: bytes) -> bool:
    """Return whether a second interpreter reads the file, as in `exec python "$0" "$@"`."""
    lines = body.split(b"\n")
    if not any(b"exec" in line and b'"$0"' in line and b"name " not in line for line in lines):
        return False  # `dirname "$0"` and `basename "$0"` do not pass the file on.
    return bool(_HIDDEN_SHELL_LINE.search(body))
