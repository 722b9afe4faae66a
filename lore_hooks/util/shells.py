"""Write commands for a shell, and know them again."""

import re
import shlex
import shutil
from collections.abc import Sequence

from lore_hooks.util import system

SH = "sh"
POWERSHELL = "powershell"

# With these the agent shows no error once lore is gone. Earlier versions did not write the first.
_QUIET_SH = " 2>/dev/null || true"
_QUIET_POWERSHELL = ("try { ", " } catch {}; exit 0")


def join(words: Sequence[str], shell: str) -> str:
    if shell == SH:
        return shlex.join(words)
    return " ".join(["&", *map(_powershell_word, words)])


def _powershell_word(word: str) -> str:
    if re.fullmatch(r"[\w-]+", word):
        return word
    # It takes curly quotes for straight ones.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def ignore_failure(command: str, shell: str) -> str:
    """The command, made to succeed even if its program is gone."""
    if shell == SH:
        return command + _QUIET_SH
    return command.join(_QUIET_POWERSHELL)


def command_pattern(*commands: tuple[str, str]) -> re.Pattern[str]:
    """For all that `join` and `quiet` make of a program's name and a pattern for its arguments."""
    choices = []
    for name, arguments in commands:
        program = rf"/{name}(\.exe)?"
        choices.append(rf"(\S*{program}|'.*{program}') {arguments}")
    command = "|".join(choices)
    start, end = map(re.escape, _QUIET_POWERSHELL)
    return re.compile(f"({command})({re.escape(_QUIET_SH)})?|{start}& ({command}){end}")


def split(line: str) -> list[str]:
    """The words of a line for the system's own shell. A quote left open is a ValueError."""
    if system.IS_WINDOWS:
        return [word.strip("\"'") for word in shlex.split(line, posix=False)]
    return shlex.split(line)


def command_for_file(line: str, path: str) -> list[str]:
    """The command that runs a user's line on a file, whose name no shell gets to parse."""
    if not system.IS_WINDOWS:
        return ["/bin/sh", "-c", f'trap : INT; {line} "$@"', "sh", path]
    # Not through cmd.exe, which takes `%` in a path for a variable.
    program, *arguments = split(line)
    return [shutil.which(program) or program, *arguments, path]
