"""The staging area, read from git's index file.

dulwich discards the cached tree, rejects split and sparse index files and builds an object for
every entry, which is too slow for a hook. The format is git's Documentation/gitformat-index.
"""

import os
import stat
from collections.abc import Iterator

from lore_hooks.git import split_index
from lore_hooks.git.objects import Objects
from lore_hooks.git.reftable import varint
from lore_hooks.git.trees import MAX_PATH_BYTES, FileChange, diff
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError

MAX_ENTRIES = 1_000_000
_STAT_BYTES = 40
_HEADER_BYTES = 12
# Bits of an entry's flags.
_EXTENDED = 0x4000
STAGE = 0x3000
ASSUME_UNCHANGED = 0x8000
# Its extended flags, which are put above the others.
INTENT_TO_ADD = 0x2000 << 16
SKIP_WORKTREE = 0x4000 << 16

# A path, its flags, and its stat data followed by its blob's id. A class would slow the hook.
Entry = tuple[bytes, int, bytes]


def read(path: str) -> bytes | None:
    data = files.read_if_present(path, files.ANY_SIZE)
    if data is not None and data[:4] != b"DIRC":
        raise LoreError(f"{path} is not a git index")
    return data


def mode_of(fields: bytes) -> int:
    return int.from_bytes(fields[24:28], "big")


def blob_of(fields: bytes) -> bytes:
    return fields[_STAT_BYTES:].hex().encode()


def staged(
    objects: Objects, path: str, head_tree: bytes | None, max_entries: int
) -> Iterator[FileChange]:
    data = read(path)
    if data is None:
        return
    id_size = objects.id_length
    extensions = _extensions(data, id_size)
    tree = _cached_tree(extensions.get(b"TREE", b""), id_size)
    if tree and tree in objects:
        yield from diff(objects, head_tree, tree)
        return
    found = entries(path, data, id_size, max_entries)
    before = _blobs(objects, head_tree, b"")
    for name, flags, fields in found:
        # Of a conflicted file's three entries, "theirs" stands for the change.
        if flags & INTENT_TO_ADD or flags & STAGE not in (0, STAGE):
            continue
        blob = blob_of(fields)
        inner = {name: blob}
        if stat.S_ISDIR(mode_of(fields)):
            # A sparse index file names a folder's tree in place of its files.
            inner = _blobs(objects, blob, name)
        for file, new in inner.items():
            old = before.pop(file, None)
            if old != new:
                yield file, old, new
    for file, old in before.items():
        yield file, old, None


def entries(path: str, data: bytes, id_size: int, limit: int = MAX_ENTRIES) -> Iterator[Entry]:
    """The entries of the index file at `path`, with those of its shared file if it is split."""
    _check_count(data, limit)
    link = _extensions(data, id_size).get(b"link", b"")
    if not any(link[:id_size]):
        return _entries(data, id_size)
    shared_path = os.path.join(os.path.dirname(path), f"sharedindex.{link[:id_size].hex()}")
    shared = read(shared_path)
    if shared is None:
        raise LoreError(f"{shared_path} is missing")
    _check_count(shared, limit)
    return _joined(shared, data, link[id_size:], id_size)


def _check_count(data: bytes, limit: int) -> None:
    if int.from_bytes(data[8:12], "big") > limit:
        raise LoreError(f"the index has over {limit:,} files, too many to compare in time")


def _joined(shared: bytes, data: bytes, bitmaps: bytes, id_size: int) -> Iterator[Entry]:
    link = split_index.link(bitmaps, int.from_bytes(shared[8:12], "big"))
    # The replacements come first, in order and without their names. The rest are new.
    own = _entries(data, id_size)
    for position, (name, flags, fields) in enumerate(_entries(shared, id_size)):
        if position in link.replaced:
            _, flags, fields = next(own)
        if position not in link.deleted:
            yield name, flags, fields
    yield from own


def index_file(git_dir: str, top: str, *, in_hook: bool) -> str:
    """`commit -a` and `commit <path>` stage into another file, which git names to its hooks."""
    named = os.environ.get("GIT_INDEX_FILE")
    if in_hook and named:
        return os.path.join(top, named)
    return os.path.join(git_dir, "index")


def _blobs(objects: Objects, tree: bytes | None, prefix: bytes) -> dict[bytes, bytes]:
    return {prefix + path: blob for path, _, blob in diff(objects, None, tree) if blob}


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
                after = at + 8 + int.from_bytes(data[at + 4 : at + 8], "big")
                found[data[at : at + 4]] = (at + 8, after)
                at = after
            if at == end:
                return {name: data[first:last] for name, (first, last) in found.items()}
            start = data.find(signature, start + 1)
    return {}


def _cached_tree(extension: bytes, id_size: int) -> bytes | None:
    """The root tree that git wrote for the staging area. A count of -1 marks it out of date."""
    header, _, rest = extension.partition(b"\n")
    if header[:1] != b"\0" or header[1:2] == b"-":
        return None
    return rest[:id_size].hex().encode()


def _entries(data: bytes, id_size: int) -> Iterator[Entry]:
    compressed = int.from_bytes(data[4:8], "big") == 4
    at = _HEADER_BYTES
    name = b""
    for _ in range(int.from_bytes(data[8:12], "big")):
        start = at
        flags_at = start + _STAT_BYTES + id_size
        flags = int.from_bytes(data[flags_at : flags_at + 2], "big")
        at = flags_at + 2
        if flags & _EXTENDED:
            flags |= int.from_bytes(data[at : at + 2], "big") << 16
            at += 2
        kept = b""
        if compressed:
            dropped, at = varint(data, at)
            kept = name[: len(name) - dropped]
        end = data.index(b"\0", at)
        name = kept + data[at:end]
        # Version 4 builds each path on the one before, so a small file could spell out huge ones.
        if len(name) > MAX_PATH_BYTES:
            raise ValueError("a path is too long")
        at = end + 1
        if not compressed:
            # Entries are padded to a multiple of eight bytes.
            at = start + ((end - start + 8) & ~7)
        yield name, flags, data[start:flags_at]
