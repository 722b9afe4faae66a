"""The staging area, read from git's index file.

dulwich discards the cached tree, rejects split and sparse index files and builds an object for
every entry, which is too slow for a hook. The format is git's Documentation/gitformat-index.
"""

import os
import stat
from collections.abc import Iterator

from dulwich.object_store import DiskObjectStore, iter_tree_contents
from dulwich.objects import ObjectID

from lore_hooks.git.objects import FileChange, diff
from lore_hooks.git.reftable import varint
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError

# Version 4 builds each path on the one before, so a small file could spell out huge ones.
MAX_PATH_BYTES = 32 * 1024
_STAT_BYTES = 40
_HEADER_BYTES = 12
# Bits of an entry's flags.
_EXTENDED = 0x4000
_STAGE = 0x3000
# A bit of its extended flags.
_INTENT_TO_ADD = 0x2000


def staged(
    objects: DiskObjectStore, path: str, head_tree: bytes | None, max_entries: int
) -> Iterator[FileChange]:
    data = files.read_if_present(path, files.ANY_SIZE)
    if data is None:
        return
    if data[:4] != b"DIRC":
        raise LoreError(f"{path} is not a git index")
    id_size = objects.object_format.oid_length
    extensions = _extensions(data, id_size)
    tree = _cached_tree(extensions.get(b"TREE", b""), id_size)
    if tree and tree in objects:
        yield from diff(objects, head_tree, tree)
        return
    if b"link" in extensions:
        raise LoreError("a split index can be read only while committing")
    if int.from_bytes(data[8:12]) > max_entries:
        raise LoreError(f"the index has over {max_entries:,} files, too many to compare in time")
    before = _blobs(objects, head_tree, b"")
    for name, mode, blob in _entries(data, id_size):
        inner = {name: blob}
        if stat.S_ISDIR(mode):
            # A sparse index file names a folder's tree in place of its files.
            inner = _blobs(objects, blob, name)
        for file, new in inner.items():
            old = before.pop(file, None)
            if old != new:
                yield file, old, new
    for file, old in before.items():
        yield file, old, None


def index_file(git_dir: str, top: str, *, in_hook: bool) -> str:
    """`commit -a` and `commit <path>` stage into another file, which git names to its hooks."""
    named = os.environ.get("GIT_INDEX_FILE")
    if in_hook and named:
        return os.path.join(top, named)
    return os.path.join(git_dir, "index")


def _blobs(objects: DiskObjectStore, tree: bytes | None, prefix: bytes) -> dict[bytes, bytes]:
    if not tree:
        return {}
    entries = iter_tree_contents(objects, ObjectID(tree))
    return {prefix + entry.path: entry.sha for entry in entries}


def _extensions(data: bytes, id_size: int) -> dict[bytes, bytes]:
    """The extensions, found without stepping over every entry before them.

    They begin at the first known signature from which sizes chain exactly to the checksum.
    """
    end = len(data) - id_size
    # A position that was tried before would fail again. Skipping it keeps the search linear.
    visited = set()
    for signature in (b"link", b"TREE"):
        start = data.find(signature, _HEADER_BYTES)
        while start != -1:
            found = {}
            at = start
            while at + 8 <= end and data[at : at + 4].isalpha() and at not in visited:
                visited.add(at)
                after = at + 8 + int.from_bytes(data[at + 4 : at + 8])
                found[data[at : at + 4]] = (at + 8, after)
                at = after
            if at == end:
                return {name: data[first:last] for name, (first, last) in found.items()}
            start = data.find(signature, start + 1)
    return {}


def _cached_tree(extension: bytes, id_size: int) -> ObjectID | None:
    """The root tree that git wrote for the staging area. A count of -1 marks it out of date."""
    header, _, rest = extension.partition(b"\n")
    if header[:1] != b"\0" or header[1:2] == b"-":
        return None
    return ObjectID(rest[:id_size].hex().encode())


def _entries(data: bytes, id_size: int) -> Iterator[tuple[bytes, int, bytes]]:
    compressed = int.from_bytes(data[4:8]) == 4
    at = _HEADER_BYTES
    name = b""
    for _ in range(int.from_bytes(data[8:12])):
        start = at
        flags_at = start + _STAT_BYTES + id_size
        flags = int.from_bytes(data[flags_at : flags_at + 2])
        at = flags_at + 2
        if flags & _EXTENDED:
            at += 2
        intended = int.from_bytes(data[flags_at + 2 : at]) & _INTENT_TO_ADD
        kept = b""
        if compressed:
            dropped, at = varint(data, at)
            kept = name[: len(name) - dropped]
        end = data.index(b"\0", at)
        name = kept + data[at:end]
        if len(name) > MAX_PATH_BYTES:
            raise ValueError("a path is too long")
        at = end + 1
        if not compressed:
            # Entries are padded to a multiple of eight bytes.
            at = start + ((end - start + 8) & ~7)
        # Of a conflicted file's three entries, "theirs" stands for the change.
        if not intended and flags & _STAGE in (0, _STAGE):
            mode = int.from_bytes(data[start + 24 : start + 28])
            yield name, mode, data[start + _STAT_BYTES : flags_at].hex().encode()
