"""Look up one ref in a reftable stack.

dulwich's reader misses refs in tables of more than one block, fails on SHA-256, and writes to
the repository when it opens one. The format is git's Documentation/technical/reftable.
"""

import os

from lore_hooks import files


def lookup(git_dir: str, name: str) -> str:
    """What the ref's file would hold: an object id, `ref: <name>`, or "" if there is none."""
    folder = os.path.join(git_dir, "reftable")
    try:
        for table in reversed(files.read_line(os.path.join(folder, "tables.list")).split()):
            data = files.read(os.path.join(folder, table), files.ANY_SIZE)
            if (value := _search(data, os.fsencode(name))) is not None:
                return value
    except (OSError, IndexError):
        pass  # An older table's value may be out of date, so there is no answer.
    return ""


def varint(data: bytes, at: int) -> tuple[int, int]:
    """A number in git's variable-length encoding, and the position after it."""
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = ((value + 1) << 7) | (data[at] & 0x7F)
    return value, at + 1


def _search(data: bytes, wanted: bytes) -> str | None:
    version = data[4]
    id_size = 32 if version == 2 and data[24:28] == b"s256" else 20
    block, at = 0, 24 if version == 1 else 28
    while data[at] == ord("r"):
        end = block + int.from_bytes(data[at + 1 : at + 4])
        records_end = end - 2 - 3 * int.from_bytes(data[end - 2 : end])
        at, name = at + 4, b""
        while at < records_end:
            shared, at = varint(data, at)
            packed, at = varint(data, at)
            length, kind = packed >> 3, packed & 7
            name = name[:shared] + data[at : at + length]
            _, at = varint(data, at + length)
            if kind == 3:
                size, at = varint(data, at)
            else:
                size = kind * id_size  # A deletion, an id, or an id and its peeled id.
            if name == wanted:
                value = data[at : at + size]
                return "ref: " + os.fsdecode(value) if kind == 3 else value[:id_size].hex()
            if name > wanted:
                return None
            at += size
        at = max(end, at)
        while data[at] == 0:  # Padding up to the next block.
            at += 1
        block = at
    return None
