"""Hide the differences between Windows and other systems in paths, streams and programs.

Files, locks and shells have their own modules, and calls to the Windows API are in `windows.py`.
Idle hooks import this module, so it must not import anything slow.
"""

import errno
import io
import os
import re
import select
import sys

IS_WINDOWS = sys.platform == "win32"

PROGRAM_SUFFIX = ".exe" if IS_WINDOWS else ""
EDITORS = ("notepad",) if IS_WINDOWS else ("editor", "nano", "vim", "vi")
TEMPORARY_FOLDER = os.path.expanduser(r"~\AppData\Local\Temp") if IS_WINDOWS else "/tmp"

_DEVICES = r"(?i)(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(\..*)?"


def with_slashes(path: str) -> str:
    """Return the path with forward slashes, which ids, links, git and every shell accept."""
    return path.replace(os.sep, "/")


def relative(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> str:
    """Return `path` relative to `folder`, with forward slashes."""
    return with_slashes(os.path.relpath(path, folder))


def from_shell(path: str) -> str:
    """Return the path with Git Bash's `/c/` turned into `C:/` on Windows."""
    if IS_WINDOWS and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        return f"{path[1].upper()}:/{path[3:]}"
    return path


def is_reserved(name: str) -> bool:
    """Return whether Windows takes this file name for a device, or would change it."""
    return IS_WINDOWS and (name.endswith(".") or bool(re.fullmatch(_DEVICES, name)))


def prepare_process() -> None:
    """Make the output streams and the search for programs behave on Windows as elsewhere."""
    if not IS_WINDOWS:
        return
    # Otherwise a git.exe that came with a clone would be run in place of git.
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
    """Return whether the reader of standard output can be relied on to decode UTF-8.

    On Windows it cannot, because PowerShell decodes by a code page.
    """
    if IS_WINDOWS or not sys.stdout:
        return False
    return sys.stdout.encoding.lower().replace("-", "") == "utf8"


def is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (IS_WINDOWS and error.errno == errno.EINVAL)


def write_error(text: str) -> None:
    """Write to standard error unbuffered, because flushing a closed pipe at exit fails a hook."""
    if not IS_WINDOWS:
        os.write(2, text.encode(sys.stderr.encoding, "replace"))
        return
    # Unlike `os.write`, this gives a console characters and not bytes.
    with open(2, "wb", buffering=0, closefd=False) as stream:
        stream.write(text.encode(errors="replace"))


def has_input(seconds: float) -> bool:
    """Return whether standard input becomes readable, or ends, within `seconds`."""
    if IS_WINDOWS:
        from lore_hooks.util import windows

        return windows.has_input(seconds)

    return bool(select.select([0], [], [], seconds)[0])
