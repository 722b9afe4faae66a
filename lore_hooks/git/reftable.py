"""Look up one ref in a reftable stack.

dulwich's reader misses refs in tables of more than one block, fails on SHA-256, and writes to
the repository when it opens one. The format is git's Documentation/technical/reftable.
"""

import os
from mmap import mmap

from lore_hooks.git.mapped import open_mapped
from lore_hooks.util import files

# Enough for 64 bits.
MAX_VARINT_BYTES = 10
_SYMBOLIC = 3


def lookup(git_dir: str, name: str) -> str:
    """What the ref's file would hold: an object id, `ref: <name>`, or "" if there is none."""
    folder = os.path.join(git_dir, "reftable")
    tables = files.read_line(os.path.join(folder, "tables.list")).split()
    try:
        for table in reversed(tables):
            with open_mapped(os.path.join(folder, table)) as data:
                value = _search(data, os.fsencode(name))
            if value is not None:
                return value
    except (OSError, IndexError, ValueError):
        pass  # An older table's value may be out of date, so there is no answer.
    return ""


def varint(data: bytes | mmap, at: int) -> tuple[int, int]:
    """A number in git's variable-length encoding, and the position after it."""
    value = 0
    for position in range(at, at + MAX_VARINT_BYTES):
        value |= data[position] & 0x7F
        if not data[position] & 0x80:
            return value, position + 1
        value = (value + 1) << 7
    raise ValueError("a number is too long")


def _search(data: mmap, wanted: bytes) -> str | None:
    header_size = 24
    id_size = 20
    if data[4] != 1:
        header_size = 28
        if data[24:28] == b"s256":
            id_size = 32
    at, end = _find_block(data, header_size, wanted)
    name = b""
    while at < end:
        name, kind, at = _key(data, at, name)
        # This much of a name is enough to compare it. Cutting it saves copying long names.
        name = name[: len(wanted) + 1]
        _, at = varint(data, at)
        if kind == _SYMBOLIC:
            size, at = varint(data, at)
        else:
            size = kind * id_size  # A deletion, an id, or an id and its peeled id.
        if name == wanted:
            value = data[at : at + size]
            if kind == _SYMBOLIC:
                return "ref: " + os.fsdecode(value)
            return value[:id_size].hex()
        if name > wanted:
            break
        at += size
    return None


def _find_block(data: mmap, at: int, wanted: bytes) -> tuple[int, int]:
    """Where the records that may hold the ref begin and end, from each block's first name."""
    found = (0, 0)
    block = 0  # The first block's length counts the file's header too.
    while data[at] == ord("r"):
        end = block + int.from_bytes(data[at + 1 : at + 4], "big")
        first_name, _, name_end = _key(data, at + 4, b"")
        if name_end > end:
            raise ValueError("a block is too short")
        if first_name > wanted:
            break
        restarts = int.from_bytes(data[end - 2 : end], "big")
        found = (at + 4, end - 2 - 3 * restarts)
        at = end
        while data[at] == 0:  # Padding up to the next block.
            at += 1
        block = at
    return found


def _key(data: mmap, at: int, previous: bytes) -> tuple[bytes, int, int]:
    """A record's name, the kind of its value, and the position after the name."""
    shared, at = varint(data, at)
    length_and_kind, at = varint(data, at)
    end = at + (length_and_kind >> 3)
    return previous[:shared] + data[at:end], length_and_kind & 7, end
