"""Trees, and the files that differ between two of them."""

import re
import stat
from binascii import hexlify
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore_hooks.git.objects import Objects

# Damaged data could hold a tree that lies inside itself.
MAX_PATH_BYTES = 32 * 1024
# Git knows the empty tree without storing it. These are its ids in SHA-1 and SHA-256.
_EMPTY = (
    b"4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    b"6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
)

# A path, and the ids of its blob before and after; None where there is none.
FileChange = tuple[bytes, bytes | None, bytes | None]
# The ids of trees or blobs, by their names.
Ids = dict[bytes, bytes]


class Listing(NamedTuple):
    folders: Ids
    files: Ids
    # Their ids are of commits in other repositories.
    submodules: Ids


def entries(objects: Objects, tree_id: bytes | None) -> set[bytes]:
    """Unparsed, because two trees that are compared have most of them in common."""
    if not tree_id or tree_id in _EMPTY:
        return set()
    # A mode, a space, a name, a zero and a binary id. The end is matched too, to stay linear.
    pattern = rb"(?s)[^\0]+(?:\0.{0,%d}|\Z)" % objects.id_length
    return set(re.findall(pattern, objects.read(tree_id, b"tree")))


def listing(some_entries: Iterable[bytes]) -> Listing:
    found = Listing({}, {}, {})
    for entry in some_entries:
        text, _, binary_id = entry.partition(b"\0")
        mode, _, name = text.partition(b" ")
        kind = stat.S_IFMT(int(mode, 8))
        if kind == stat.S_IFDIR:
            found.folders[name] = hexlify(binary_id)
        elif kind in (stat.S_IFREG, stat.S_IFLNK):
            found.files[name] = hexlify(binary_id)
        else:
            found.submodules[name] = hexlify(binary_id)
    return found


def diff(objects: Objects, old: bytes | None, new: bytes | None) -> Iterator[FileChange]:
    """In the order of their paths."""
    # The last one is taken first. A folder's path ends in a slash.
    pending: list[FileChange] = [(b"", old, new)]
    while pending:
        path, old, new = pending.pop()
        if len(path) > MAX_PATH_BYTES:
            raise ValueError("a path is too long")
        if path and not path.endswith(b"/"):
            yield path, old, new
            continue
        old_entries = entries(objects, old)
        new_entries = entries(objects, new)
        before = _by_name(old_entries - new_entries)
        after = _by_name(new_entries - old_entries)
        for name in sorted(before.keys() | after.keys(), reverse=True):
            pending.append((path + name, before.get(name), after.get(name)))


def _by_name(some_entries: set[bytes]) -> Ids:
    found = listing(some_entries)
    folders = {name + b"/": tree_id for name, tree_id in found.folders.items()}
    return folders | found.files | found.submodules
