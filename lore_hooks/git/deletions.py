"""The files that a commit deleted and added, found quickly enough to ask of thousands."""

import os
from typing import NamedTuple

from lore_hooks.git import trees
from lore_hooks.git.objects import Objects

MAX_KEPT_TREES = 2000


class Difference(NamedTuple):
    """Paths, and the ids of their blobs. A submodule has an empty id."""

    deleted: dict[str, bytes]
    added: dict[str, bytes]


class Trees:
    """Like `trees.diff`, but it keeps count of its work, and reads most trees only once."""

    def __init__(self, objects: Objects) -> None:
        self.trees_read = 0
        self.bytes_read = 0
        self._objects = objects
        # On a walk into the past, a commit's older tree is the newer one of a commit to come.
        self._kept: dict[bytes, set[bytes]] = {}

    def compare(self, older: bytes, newer: bytes) -> Difference:
        """An empty id stands for an empty tree."""
        found = Difference({}, {})
        pending = [(b"", older, newer)]
        while pending:
            folder, old_id, new_id = pending.pop()
            if len(folder) > trees.MAX_PATH_BYTES:
                raise ValueError("a path is too long")
            new = self._entries(new_id)
            old = self._entries(old_id)
            self._keep(old_id, old)
            old_folders, old_files = _folders_and_files(old - new)
            new_folders, new_files = _folders_and_files(new - old)
            for name in old_folders.keys() | new_folders.keys():
                ids = old_folders.get(name, b""), new_folders.get(name, b"")
                pending.append((folder + name + b"/", *ids))
            if old_files.keys() == new_files.keys():
                continue
            for name in old_files.keys() - new_files.keys():
                found.deleted[os.fsdecode(folder + name)] = old_files[name]
            for name in new_files.keys() - old_files.keys():
                found.added[os.fsdecode(folder + name)] = new_files[name]
        return found

    def _entries(self, tree_id: bytes) -> set[bytes]:
        if not tree_id:
            return set()
        if tree_id in self._kept:
            return self._kept.pop(tree_id)
        entries = trees.entries(self._objects, tree_id)
        self.trees_read += 1
        self.bytes_read += sum(map(len, entries))
        return entries

    def _keep(self, tree_id: bytes, entries: set[bytes]) -> None:
        if len(self._kept) >= MAX_KEPT_TREES:
            self._kept.clear()
        self._kept[tree_id] = entries


def _folders_and_files(entries: set[bytes]) -> tuple[trees.Ids, trees.Ids]:
    found = trees.listing(entries)
    return found.folders, found.files | dict.fromkeys(found.submodules, b"")
