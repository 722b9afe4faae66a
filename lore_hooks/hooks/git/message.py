"""Read the commit message file, and put a reminder in it only where git is certain to drop it.

Git often keeps `#` lines, and a hook cannot see `--cleanup=`. So the only evidence used is git's
own hint, in a file that git has just written.
"""

import os
import re

from lore_hooks.util import files

MARKER = b" |lore| "
SCISSORS = b" ------------------------ >8 ------------------------"
# The comment prefixes that git chooses from. `#12 is fixed` is text, which git keeps with `-m`.
COMMENT = re.compile(rb"[#;@!$%^&|:](\s|$)")

_HINT = b" Please enter the commit message for your changes. Lines starting"
_SCISSORS_END = b" Everything below it will be ignored."
# Git puts its hint at the top. What follows may be the diff of a whole repository.
_MAX_LINES = 10_000


def remove_reminder(path: str) -> None:
    """Delete lore's lines, which `commit -F` would keep if a failed commit left them behind."""
    data = files.read_if_present(path, files.ANY_SIZE) or b""
    kept = []
    done = 0
    # Jump from marker to marker: with `commit -v` the file can have millions of lines.
    marker = data.find(MARKER)
    while marker != -1:
        start = data.rfind(b"\n", 0, marker) + 1
        end = data.find(b"\n", marker) + 1
        if end == 0:
            end = len(data)
        lines = data[start:end].splitlines(keepends=True)
        if any(map(_is_ours, lines)):
            kept.append(data[done:start])
            kept += [line for line in lines if not _is_ours(line)]
            done = end
        marker = data.find(MARKER, end)
    if done:
        files.replace(path, b"".join(kept) + data[done:], durable=False)


def add_reminder(path: str, reminder: list[str]) -> bool:
    """Add the lines as comments, or return False if the file has no safe place for them.

    Each entry of `reminder` must be a single line.
    """
    data = files.read_if_present(path, files.ANY_SIZE) or b""
    lines = data.split(b"\n", _MAX_LINES)
    place = safe_place(lines)
    if not place:
        return False
    at, prefix = place
    comments = [prefix + MARKER + text.encode("utf-8", "replace") for text in reminder]
    if not all(map(_is_ours, comments)):
        return False  # With this prefix, they could not be recognised later.
    lines[at:at] = comments
    files.replace(path, b"\n".join(lines), durable=False)
    return True


def without_comments(path: str) -> bytes:
    """Return the whole message, without the diff of `commit -v` and with git's comments blank."""
    data, scissors, _ = files.read(path, files.ANY_SIZE).partition(SCISSORS)
    lines = data.splitlines()
    place = safe_place(lines)
    # What stands before the scissors on their line is the comment prefix, in any language.
    prefix = lines.pop() if scissors and lines else place and place[1]
    if prefix:
        lines = [b"" if line.startswith(prefix) else line for line in lines]
    # Git sets this when it opens no editor. It then adds no comments, and keeps the user's.
    elif os.environ.get("GIT_EDITOR") != ":":
        lines = [b"" if COMMENT.match(line) else line for line in lines]
    return b"\n".join(lines)


def safe_place(lines: list[bytes]) -> tuple[int, bytes] | None:
    """Return the index of the line after git's hint or scissors, and the comment prefix.

    Return None if the file has neither.
    """
    for at, line in enumerate(lines[:-2]):
        prefix = line.removesuffix(_HINT)
        second_line = prefix + b" with '" + prefix + b"' will be ignored"
        if prefix != line and lines[at + 1].startswith(second_line):
            return at + 2, prefix
        prefix = line.removesuffix(SCISSORS)
        if prefix != line and lines[at + 2] == prefix + _SCISSORS_END:
            return at + 3, prefix
    return None


def _is_ours(line: bytes) -> bool:
    # The comment prefix may have changed since lore wrote the line, so accept any but prose.
    prefix, marker, _ = line.partition(MARKER)
    is_prose = b" " in prefix.rstrip() or any(chr(byte).isalnum() for byte in prefix if byte < 128)
    return bool(marker and prefix.strip()) and not is_prose
