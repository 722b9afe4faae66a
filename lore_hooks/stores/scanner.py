"""List a store's Markdown files, without opening them."""

import os
import stat
from collections.abc import Callable
from typing import NamedTuple

from lore_hooks import dirs, text
from lore_hooks.errors import LoreError
from lore_hooks.stores.store import Store

MAX_FILES = 20_000


class File(NamedTuple):
    store: Store
    # The path in the store, without `.md`.
    key: str
    path: str
    status: os.stat_result

    @property
    def id(self) -> str:
        return text.encodable(self.store.prefix + self.key)


def scan(store: Store, warn: Callable[[str], None]) -> list[File]:
    found: dict[str, File] = {}
    inside = os.path.realpath(store.folder)
    pending, visited, seen = [(str(store.folder), "")], set(), 0
    while pending:
        folder, prefix = pending.pop(0)
        try:
            status = os.stat(folder)
            if (status.st_dev, status.st_ino) in visited:
                warn(f"skipped {folder}: a link to a folder that is already listed")
                continue
            visited.add((status.st_dev, status.st_ino))
            entries = _entries(store, folder, MAX_FILES - seen)
        except OSError as error:
            if prefix or os.path.lexists(folder):
                warn(f"skipped {folder}: {error.strerror}")
            continue
        seen += len(entries)
        for entry in entries:
            name = prefix + entry.name
            markdown = name[-3:].lower() == ".md"
            try:
                if not markdown and not entry.is_dir():
                    continue
                if store.confined and not dirs.inside(os.path.realpath(entry.path), inside):
                    warn(f"skipped {entry.path}: a link out of a store in the working tree")
                    continue
                status = entry.stat()
            except OSError as error:
                cause = "a broken link" if os.path.islink(entry.path) else error.strerror
                warn(f"skipped {entry.path}: {cause}")
                continue
            if not stat.S_ISDIR(status.st_mode):
                key = name if name[:-3] in found else name[:-3]  # `a.md` beside `a.MD`
                found[key] = File(store, key, entry.path, status)
            elif entry.name != ".git" and name not in store.skip:
                # Real folders go first, so that a file is known by its own path.
                place = len(pending) if entry.is_symlink() else 0
                pending.insert(place, (entry.path, name + "/"))
    return list(found.values())


def _entries(store: Store, folder: str, room: int) -> list[os.DirEntry[str]]:
    entries = []
    with os.scandir(folder) as listing:
        for entry in listing:
            entries.append(entry)
            if len(entries) > room:
                raise LoreError(
                    f"{store.folder} holds over {MAX_FILES:,} files, too many for a memory store. "
                    f"It was chosen by {store.chosen_by}: correct that, or move the other files."
                )
    return sorted(entries, key=lambda entry: entry.name, reverse=True)
