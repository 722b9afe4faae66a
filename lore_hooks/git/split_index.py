"""The `link` extension: which entries of a shared index file a split one deletes and replaces.

The bitmaps' format is git's Documentation/technical/bitmap-format.
"""

from typing import NamedTuple

_WORD_BITS = 64


class Link(NamedTuple):
    deleted: set[int]
    replaced: set[int]


def link(bitmaps: bytes, count: int) -> Link:
    """`count` is the number of entries in the shared file."""
    deleted, rest = _positions(bitmaps, count)
    replaced, _ = _positions(rest, count)
    return Link(deleted, replaced)


def _positions(data: bytes, count: int) -> tuple[set[int], bytes]:
    """The bits that are set in the first bitmap, and the bytes after it."""
    end = 8 + 8 * int.from_bytes(data[4:8], "big")
    found: set[int] = set()
    position = 0
    literals = 0
    for at in range(8, min(end, len(data)), 8):
        word = int.from_bytes(data[at : at + 8], "big")
        if literals:
            found.update(position + bit for bit in range(_WORD_BITS) if word >> bit & 1)
            position += _WORD_BITS
            literals -= 1
            continue
        # A marker: one bit, how many words repeat it, and how many plain words follow.
        length = (word >> 1 & 0xFFFFFFFF) * _WORD_BITS
        if word & 1:
            # A damaged length could ask for billions of positions.
            found.update(range(position, min(position + length, count)))
        position += length
        literals = word >> 33
    return found, data[end + 4 :]
