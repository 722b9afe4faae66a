"""Tell whether a hook file is a shell script, and so can take lines of shell."""

import os
import re
import shlex

_SHELL = re.compile(r"(?:a|ba|da|k|mk|z)?sh(?:-?\d[\d.]*|-static|\.exe)?")
# No system reads more of the first line than this.
_MAX_LINE = 512
_ENV_OPTIONS_WITH_VALUE = {"-a", "-C", "-P", "-u", "--argv0", "--chdir", "--unset"}
_SPLIT_OPTION = re.compile(r"\A(?:-[iv]*S|--split-string=?)")
# How a file hides its line of shell from Python, Node, Perl, Tcl or Scheme.
_HIDDEN_SHELL_LINE = re.compile(
    rb"""(?m)^(?:['"](?:['":]|exec|true)|//|eval ['"]exec|#\||#.*\\$)"""
)


def is_shell_script(source: bytes) -> bool:
    first, line_end, rest = source.partition(b"\n")
    if not first.startswith(b"#!") or not line_end or len(first) > _MAX_LINE or b"\r" in first:
        return False
    if not _SHELL.fullmatch(_interpreter(os.fsdecode(first[2:]))):
        return False
    return not _runs_another_interpreter(rest)


def _interpreter(line: str) -> str:
    """The name of the program that ends up reading the file."""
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
    while words:
        word = _SPLIT_OPTION.sub("", words.pop(0))
        if word in _ENV_OPTIONS_WITH_VALUE or re.fullmatch("-[iv]+[aCPu]", word):
            del words[:1]
        elif word and not word.startswith("-") and "=" not in word:
            return [word, *words]
    return []


def _runs_another_interpreter(body: bytes) -> bool:
    """Whether another interpreter reads the file too, as in pip's `exec python "$0" "$@"`."""
    lines = body.split(b"\n")
    if not any(b"exec" in line and b'"$0"' in line and b"name " not in line for line in lines):
        return False  # `dirname "$0"` and `basename "$0"` do not pass the file on.
    return bool(_HIDDEN_SHELL_LINE.search(body))
