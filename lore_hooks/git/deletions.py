"""The files that a commit deleted and added, found quickly enough to ask of thousands."""

import os
import re
from binascii import hexlify, unhexlify
from typing import NamedTuple

from lore_hooks.git.quick_reads import Reader

MAX_KEPT_TREES = 2000
_FOLDER_MODES = (b"40000", b"040000")
_SUBMODULE_MODE = b"160000"


class Difference(NamedTuple):
    """Paths, and the ids of their blobs. A submodule has an empty id."""

    deleted: dict[str, bytes]
    added: dict[str, bytes]


class Trees:
    """Compares trees as sets of unparsed entries, which is far quicker than dulwich's diff."""

    def __init__(self, reader: Reader) -> None:
        self.trees_read = 0
        self.bytes_read = 0
        self._reader = reader
        self._id_length = reader.id_length
        self._entry = re.compile(rb"(?s)[^\0]+\0.{%d}" % self._id_length)
        # On a walk into the past, a commit's older tree is the newer one of a commit to come.
        self._kept: dict[bytes, set[bytes]] = {}

    def compare(self, older: bytes, newer: bytes) -> Difference:
        """An empty id stands for an empty tree."""
        found = Difference({}, {})
        pending = [(b"", unhexlify(older), unhexlify(newer))]
        while pending:
            folder, old_id, new_id = pending.pop()
            new = self._entries(new_id)
            old = self._entries(old_id)
            self._keep(old_id, old)
            old_folders, old_files = self._by_name(old - new)
            new_folders, new_files = self._by_name(new - old)
            for name in old_folders.keys() | new_folders.keys():
                ids = old_folders.get(name, b""), new_folders.get(name, b"")
                pending.append((folder + name + b"/", *ids))
            if old_files.keys() == new_files.keys():
                continue
            for name in old_files.keys() - new_files.keys():
                found.deleted[os.fsdecode(folder + name)] = hexlify(old_files[name])
            for name in new_files.keys() - old_files.keys():
                found.added[os.fsdecode(folder + name)] = hexlify(new_files[name])
        return found

    def _entries(self, tree_id: bytes) -> set[bytes]:
        if not tree_id:
            return set()
        if tree_id in self._kept:
            return self._kept.pop(tree_id)
        data = self._reader.read(tree_id)
        self.trees_read += 1
        self.bytes_read += len(data)
        return set(self._entry.findall(data))

    def _keep(self, tree_id: bytes, entries: set[bytes]) -> None:
        if len(self._kept) >= MAX_KEPT_TREES:
            self._kept.clear()
        self._kept[tree_id] = entries

    def _by_name(self, entries: set[bytes]) -> tuple[dict[bytes, bytes], dict[bytes, bytes]]:
        folders = {}
        files = {}
        for entry in entries:
            mode, _, name = entry[: -self._id_length - 1].partition(b" ")
            if mode in _FOLDER_MODES:
                folders[name] = entry[-self._id_length :]
            elif mode == _SUBMODULE_MODE:
                files[name] = b""
            else:
                files[name] = entry[-self._id_length :]
        return folders, files
