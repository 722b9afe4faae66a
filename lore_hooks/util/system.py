"""What differs on Windows, apart from files, locks and shells. Its API is in `windows.py`."""

import errno
import io
import os
import re
import select
import sys

IS_WINDOWS = sys.platform == "win32"

PROGRAM_SUFFIX = ""
EDITORS: tuple[str, ...] = ("editor", "nano", "vim", "vi")
TEMPORARY_FOLDER = "/tmp"
if IS_WINDOWS:
    PROGRAM_SUFFIX = ".exe"
    EDITORS = ("notepad",)
    TEMPORARY_FOLDER = os.path.expanduser(r"~\AppData\Local\Temp")

_DEVICES = r"(?i)(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(\..*)?"


def with_slashes(path: str) -> str:
    """As ids, links, git and every shell take it."""
    return path.replace(os.sep, "/")


def relative(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> str:
    return with_slashes(os.path.relpath(path, folder))


def from_shell(path: str) -> str:
    """Git Bash calls the drive `C:` `/c`."""
    if IS_WINDOWS and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        return f"{path[1].upper()}:/{path[3:]}"
    return path


def is_reserved(name: str) -> bool:
    """Whether the system takes this name of a file or folder for a device, or would change it."""
    return IS_WINDOWS and (name.endswith(".") or bool(re.fullmatch(_DEVICES, name)))


def prepare_process() -> None:
    """Make a command's streams, and its search for programs, behave as they do elsewhere."""
    if not IS_WINDOWS:
        return
    # Or a git.exe that came with a clone would be run in place of git.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if stream.isatty():
            from lore_hooks.util import windows

            windows.allow_escape_codes(stream.fileno())
        else:
            stream.reconfigure(encoding="utf-8", newline="\n")


def is_output_utf8() -> bool:
    """Whether its reader can be counted on to take it so. PowerShell decodes by a code page."""
    if IS_WINDOWS or not sys.stdout:
        return False
    return sys.stdout.encoding.lower().replace("-", "") == "utf8"


def is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (IS_WINDOWS and error.errno == errno.EINVAL)


def write_error(text: str) -> None:
    """Unbuffered. With a closed pipe, a flush at exit would make a hook fail."""
    if not IS_WINDOWS:
        os.write(2, text.encode(sys.stderr.encoding, "replace"))
        return
    # Unlike `os.write`, this gives a console characters and not bytes.
    with open(2, "wb", buffering=0, closefd=False) as stream:
        stream.write(text.encode(errors="replace"))


def has_input(seconds: float) -> bool:
    """Wait until standard input can be read, or has ended."""
    if IS_WINDOWS:
        from lore_hooks.util import windows

        return windows.has_input(seconds)

    return bool(select.select([0], [], [], seconds)[0])
