"""Write `MEMORY.md` without losing what an agent writes to it at the same time."""

import os
import time
from collections.abc import Callable, Collection
from typing import BinaryIO

from lore_hooks.memories import pointers
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import encoding, files
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer.paths import check_contained

MAX_ATTEMPTS = 10
# How long an agent may take between opening the index and appending its line.
LATE_LINE_SECONDS = 0.05

# Takes the index's lines, without their line ends, and returns the new ones.
Edit = Callable[[list[str]], list[str]]


def check(store: Store) -> bytes:
    """The index. Called first, so that nothing is written if it could not be edited."""
    path = pointers.index_path(store)
    check_contained(store, path)
    try:
        data = files.read_if_present(path) or b""
        encoding.decode(data)
    except ValueError as error:
        raise LoreError(f"{path} is {error}, so nothing was changed. Mend it first.") from None
    return data


def edit(store: Store, change: Edit) -> None:
    path = pointers.index_path(store)
    for _ in range(MAX_ATTEMPTS):
        before = files.read_if_present(path) or b""
        document = Document.of(before)
        after = document.with_text("".join(line + "\n" for line in change(document.lines)))
        if after == before:
            return
        if save(path, before, after):
            return
    raise LoreError(f"{path} keeps changing. Try again when the other writer is done.")


def edit_or_warn(project: Project, store: Store, change: Edit) -> None:
    """For after the memory itself has changed, which the result must still say."""
    try:
        edit(store, change)
    except (OSError, ValueError, LoreError) as error:
        project.warn(f"the memory's pointer could not be changed: {explain(error)}")


def save(path: str, before: bytes, after: bytes) -> bool:
    """False if the file is no longer as it was `before`. Agents take no lock of ours."""
    if not os.path.exists(path):
        return files.replace(path, after, expected=b"")
    with open(path, "rb") as old:
        if old.read() != before:
            return False
        if after.startswith(before):
            files.append(path, after[len(before) :])
            return True
        if not files.CAN_REPLACE_OPEN:
            old.close()  # Then no agent can be left writing to the old file either.
        if not files.replace(path, after, expected=before):
            return False
        if not old.closed and not os.path.samestat(os.fstat(old.fileno()), os.stat(path)):
            _carry_over(old, path)
    if not os.path.getsize(path) and not os.path.islink(path):
        files.delete(path)
    return True


def _carry_over(old: BinaryIO, path: str) -> None:
    """An agent that opened the index before it was replaced appends to the old file."""
    time.sleep(LATE_LINE_SECONDS)
    late = old.read()
    if late:
        files.append(path, late)


def warn_if_unloaded(project: Project, store: Store, keys: Collection[str]) -> None:
    path = pointers.index_path(store)
    lines = pointers.read_lines(path)
    loaded = pointers.listed(lines[: pointers.loaded_lines(lines)])
    late = sorted(pointers.listed(lines).intersection(keys) - loaded)
    if late:
        project.warn(
            f"the pointer to {late[0]} is past the {pointers.MAX_LINES} lines or 25 KB of {path} "
            "that Claude Code loads. Shorten that file."
        )
