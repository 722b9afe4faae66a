"""Read the changed files whole, as they were before a change and as they are after it.

The ranker's `Change` is cut to a fixed size, which would let a breach in a large change pass.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks.git import commands
from lore_hooks.git.commands import Comparison, TreeChange
from lore_hooks.git.layout import Layout
from lore_hooks.search.change import Edit
from lore_hooks.util import dirs, encoding, files, text

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_BYTES = 256 * 1024 * 1024
MAX_UNTRACKED_FILES = 2000
SAMPLE_BYTES = 8192


class Versions(NamedTuple):
    """The lines of one file before and after a change."""

    path: str
    before: Sequence[str]
    after: Sequence[str]
    # If the lines are only those that changed: the numbers of `after`, and the file's other lines.
    numbers: Sequence[int] = ()
    rest: Sequence[str] = ()


class Reading(NamedTuple):
    files: list[Versions]
    # What could not be read, and why.
    gaps: list[str]


def from_git(layout: Layout, comparison: Comparison, is_wanted: Callable[[str], bool]) -> Reading:
    """Return the wanted text files of a comparison. Raise GitError if git cannot list them."""
    changes = [
        one for one in commands.get_changed_files(layout, comparison) if is_wanted(one.new_path)
    ]
    blobs = {blob for one in changes for blob in (one.old_blob, one.new_blob) if blob.strip("0")}
    contents = commands.get_blobs(layout, blobs, MAX_FILE_BYTES, MAX_BYTES)
    found = []
    unread = []
    for change in changes:
        before = contents.get(change.old_blob) if change.old_blob.strip("0") else b""
        after = _new_content(layout, change, contents)
        if before is None or after is None:
            if change.status != "D" and not is_binary_on_disk(layout, change.new_path):
                unread.append(change.new_path)
        elif before != after:
            found.append(Versions(change.new_path, lines_of(before), lines_of(after)))
    if not unread:
        return Reading(found, [])
    gap = (
        f"{text.count(len(unread), 'file')} could not be read, such as {unread[0]}: over "
        f"{MAX_FILE_BYTES >> 20} MB, past {MAX_BYTES >> 20} MB in all, or missing from this clone"
    )
    return Reading(found, [gap])


def untracked(layout: Layout) -> Reading:
    """Return the files that git neither tracks nor ignores, without links and repositories."""
    found: list[Versions] = []
    unread = []
    room = MAX_FILE_BYTES
    for path in commands.get_untracked_files(layout):
        if path.endswith("/") or os.path.islink(os.path.join(layout.top, path)):
            continue
        has_room = room > 0 and len(found) < MAX_UNTRACKED_FILES
        data = _read_from_disk(layout, path) if has_room else None
        if data is None:
            unread.append(path)
        else:
            room -= len(data)
            found.append(Versions(path, [], lines_of(data)))
    if not unread:
        return Reading(found, [])
    gap = f"{text.count(len(unread), 'untracked file')} could not be read, such as {unread[0]}"
    return Reading(found, [f"{gap}: too many, or too large"])


def from_edit(layout: Layout, edit: Edit) -> Versions:
    """Return the lines that a diff or a tool call changes, with the file on disk as their rest."""
    rest = lines_of(_read_from_disk(layout, edit.path) or b"")
    before, after = edit.removed.split("\n"), edit.added.split("\n")
    return Versions(edit.path, before, after, edit.added_line_numbers, rest)


def lines_of(data: bytes) -> list[str]:
    """Return a file's lines, or none if it is binary."""
    with suppress(ValueError):
        return encoding.decode(data).split("\n")
    # Source code may have a NUL in a string, and is still valid UTF-8.
    with suppress(UnicodeDecodeError):
        return data.decode().split("\n")
    return []


def is_binary_on_disk(layout: Layout, path: str) -> bool:
    """Return whether the file in the working tree starts like a binary one."""
    full = os.path.realpath(os.path.join(layout.top, path))
    if not dirs.is_inside(full, layout.top) or not os.path.isfile(full):
        return False
    with suppress(OSError), open(full, "rb") as file:
        return not lines_of(file.read(SAMPLE_BYTES))
    return False


def _new_content(layout: Layout, change: TreeChange, contents: dict[str, bytes]) -> bytes | None:
    if change.status == "D":
        return b""
    # Git has no id for a file that is only in the working tree.
    if not change.new_blob.strip("0"):
        return _read_from_disk(layout, change.new_path)
    return contents.get(change.new_blob)


def _read_from_disk(layout: Layout, path: str) -> bytes | None:
    full = os.path.realpath(os.path.join(layout.top, path))
    try:
        return files.read(full, MAX_FILE_BYTES) if dirs.is_inside(full, layout.top) else None
    except (OSError, ValueError):
        return None
