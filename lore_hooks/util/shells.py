"""Build command lines for sh and PowerShell, and recognise the ones that lore wrote."""

import re
import shlex
import shutil
from collections.abc import Sequence

from lore_hooks.util import system

SH = "sh"
POWERSHELL = "powershell"

# These keep an agent from showing an error once lore is uninstalled. `command_pattern` also
# accepts a line without `_QUIET_SH`, because earlier versions did not write it.
_QUIET_SH = " 2>/dev/null || true"
_QUIET_POWERSHELL = ("try { ", " } catch {}; exit 0")
_JSON_SH = ("answer=$(", ' 2>/dev/null); printf %s "${answer:-"{}"}"')


def join(words: Sequence[str], shell: str) -> str:
    """Return a command line with each word quoted for `shell`."""
    if shell == SH:
        return shlex.join(words)
    return " ".join(["&", *map(_powershell_word, words)])


def ignore_failure(command: str, shell: str) -> str:
    """Return the command wrapped so that it succeeds silently even if its program is gone."""
    return command + _QUIET_SH if shell == SH else command.join(_QUIET_POWERSHELL)


def print_json(command: str) -> str:
    """Return the sh command wrapped so that it succeeds, and prints `{}` in place of nothing."""
    return command.join(_JSON_SH)


def command_pattern(*commands: tuple[str, str]) -> re.Pattern[str]:
    """Return a pattern for every line that the functions above make of these commands.

    Each command is a program's name and a regular expression for its arguments.
    """
    choices = []
    for name, arguments in commands:
        program = rf"/{name}(\.exe)?"
        choices.append(rf"(\S*{program}|'.*{program}') {arguments}")
    command = "|".join(choices)
    start, end = map(re.escape, _QUIET_POWERSHELL)
    with_json = f"({command})".join(map(re.escape, _JSON_SH))
    return re.compile(f"({command})({re.escape(_QUIET_SH)})?|{start}& ({command}){end}|{with_json}")


def split(line: str) -> list[str]:
    """Split a command line as the system's shell would. Raise ValueError for an open quote."""
    if system.IS_WINDOWS:
        return [word.strip("\"'") for word in shlex.split(line, posix=False)]
    return shlex.split(line)


def command_for_file(line: str, path: str) -> list[str]:
    """Return the arguments that run a user's command on a file, whose name no shell parses."""
    if not system.IS_WINDOWS:
        return ["/bin/sh", "-c", f'trap : INT; {line} "$@"', "sh", path]
    # Not through cmd.exe, which takes `%` in a path for a variable.
    program, *arguments = split(line)
    return [shutil.which(program) or program, *arguments, path]


def _powershell_word(word: str) -> str:
    if re.fullmatch(r"[\w-]+", word):
        return word
    # PowerShell treats curly quotes as straight ones, so they are doubled too.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
