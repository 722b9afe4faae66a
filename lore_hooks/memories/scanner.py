"""List a store's Markdown files, without opening them."""

import os
import stat
import time
from collections.abc import Callable
from typing import NamedTuple

from lore_hooks.memories import ignore_patterns
from lore_hooks.memories.store import Store, is_trash
from lore_hooks.util import dirs, listing, text
from lore_hooks.util.errors import LoreError

MAX_FILES = 20_000
# A file this fresh can change again without its times changing, so its bytes are compared.
# Two seconds is the coarsest tick among file systems.
SETTLE_NANOSECONDS = 2_000_000_000

# The times of modification and change in nanoseconds, the size and the inode. Thousands of whole
# `stat` results would cost more to keep than to fetch.
Stamp = tuple[int, int, int, int]


class File(NamedTuple):
    store: Store
    # The path in the store, without `.md`.
    key: str
    path: str
    stamp: Stamp

    @property
    def id(self) -> str:
        return text.from_file_name(self.store.prefix + self.key)

    @property
    def modified(self) -> float:
        return self.stamp[0] / 10**9

    @property
    def changed(self) -> float:
        return self.stamp[1] / 10**9

    @property
    def is_settled(self) -> bool:
        now = time.time_ns()
        return all(abs(now - moment) > SETTLE_NANOSECONDS for moment in self.stamp[:2])


def scan(store: Store, warn: Callable[[str], None]) -> list[File]:
    found: dict[str, File] = {}
    boundary = None
    if store.confined:
        boundary = os.path.realpath(store.folder)
    pending = [(str(store.folder), "")]
    room = MAX_FILES
    visited: set[object] = set()
    while pending:
        folder, prefix = pending.pop(0)
        try:
            entries = _entries(folder, visited, room)
        except OSError as error:
            if prefix or os.path.lexists(folder):
                warn(f"skipped {folder}: {error.strerror}")
            continue
        if entries is None:
            raise LoreError(
                f"{store.folder} holds over {MAX_FILES:,} files, too many for a memory store. "
                f"It was chosen by {store.chosen_by}: correct that, or move the other files."
            )
        room -= len(entries)
        for name, stamp in entries.items():
            # On other file systems, macOS keeps a file's attributes in `._NAME`.
            if stamp and (name[-3:].lower() != ".md" or name.startswith("._")):
                continue
            path = f"{folder}{os.sep}{name}"
            key = prefix + name
            if isinstance(stamp, OSError):
                cause = stamp.strerror
                if os.path.islink(path):
                    cause = "a broken link"
                warn(f"skipped {path}: {cause}")
            elif boundary and not dirs.inside(os.path.realpath(path), boundary):
                warn(f"skipped {path}: a link out of a store in the working tree")
            elif stamp:
                # Of `a.md` and `a.MD` in one folder, the second keeps its extension.
                if key[:-3] not in found:
                    key = key[:-3]
                found[key] = File(store, key, path, stamp)
            elif not is_trash(name) and key not in store.skip:
                # Real folders go first, so that a file is known by its own path.
                if os.path.islink(path):
                    pending.append((path, key + "/"))
                else:
                    pending.insert(0, (path, key + "/"))
    return _without_ignored(store, found, warn)


def _without_ignored(
    store: Store, found: dict[str, File], warn: Callable[[str], None]
) -> list[File]:
    ignored = ignore_patterns.matching(
        store.ignored, list(found), lambda warning: warn(f"in {store.folder}, {warning}")
    )
    return [file for key, file in found.items() if key not in ignored]


def _entries(
    folder: str, visited: set[object], room: int
) -> dict[str, Stamp | OSError | None] | None:
    """A subfolder has no stamp. None if there are more entries than `room`."""
    with listing.opened(folder) as opened:
        if opened.identity in visited:
            raise OSError(None, "a link to a folder that is already listed")
        visited.add(opened.identity)
        names = opened.names()
        if len(names) > room:
            return None
        entries: dict[str, Stamp | OSError | None] = {}
        for name in sorted(names, reverse=True):
            try:
                status = os.stat(opened.prefix + name, dir_fd=opened.descriptor)
            except OSError as error:
                entries[name] = error
                continue
            if stat.S_ISDIR(status.st_mode):
                entries[name] = None
            else:
                stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
                entries[name] = stamp
        return entries
