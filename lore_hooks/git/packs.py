"""The objects in one pack. The format is git's Documentation/gitformat-pack."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from lore_hooks.git import pack_index, packing
from lore_hooks.git.reftable import varint

# Git writes no longer chain of deltas.
MAX_DELTAS = 4095
MAX_KEPT_BYTES = 32 * 1024 * 1024

_KINDS = {1: b"commit", 2: b"tree", 3: b"blob", 4: b"tag"}
_DELTA_OF_OFFSET = 6
_DELTA_OF_ID = 7

# Its kind, such as b"blob", and its bytes.
Object = tuple[bytes, bytes]


class _Entry(NamedTuple):
    offset: int
    # None for a delta.
    kind: bytes | None
    # Where its compressed text is, and how long that is once inflated.
    start: int
    size: int


class Kept:
    """Objects that were unpacked lately, since the next one is often a delta of them."""

    def __init__(self) -> None:
        self.objects: dict[tuple[str, int], Object] = {}
        self._size = 0

    def add(self, place: tuple[str, int], found: Object) -> None:
        if self._size > MAX_KEPT_BYTES:
            self.objects.clear()
            self._size = 0
        self.objects[place] = found
        self._size += len(found[1])


class Pack:
    def __init__(self, stem: str, hash_name: str, id_length: int, stack: ExitStack) -> None:
        """`stem` is its path without `.pack`, and `stack` closes the files."""
        self.offset = pack_index.load(f"{stem}.idx", hash_name, stack)
        self._stem = stem
        self._id_length = id_length
        self._stack = stack

    @cached_property
    def _data(self) -> packing.Data:
        return pack_index.contents(f"{self._stem}.pack", self._stack)

    def sizes(self, offset: int) -> Iterator[int]:
        """Of the object, and then of each one that it is built from, without unpacking any."""
        for entry in self._chain(offset):
            size = entry.size
            if not entry.kind:
                size, _ = packing.result_size(packing.opening(self._data, entry.start))
            yield size

    def read(self, offset: int, kept: Kept) -> Object:
        deltas = []
        for entry in self._chain(offset):
            place = self._stem, entry.offset
            found = kept.objects.get(place)
            if found:
                break
            text = packing.inflate(self._data, entry.start, entry.size)
            if entry.kind:
                found = entry.kind, text
                kept.add(place, found)
            else:
                deltas.append((place, text))
        assert found
        for place, delta in reversed(deltas):
            found = found[0], packing.apply_delta(found[1], delta)
            kept.add(place, found)
        return found

    def _chain(self, offset: int) -> Iterator[_Entry]:
        """The entry, its base, and so on, down to the one that is no delta."""
        for _ in range(MAX_DELTAS + 1):
            header, start = packing.number(self._data, offset)
            # Bits 4 to 6 are the kind, and the bits around them are the size.
            kind = (header >> 4) & 7
            size = (header >> 7 << 4) | (header & 15)
            if kind in _KINDS:
                yield _Entry(offset, _KINDS[kind], start, size)
                return
            base, start = self._base(kind, offset, start)
            yield _Entry(offset, None, start, size)
            offset = base
        raise ValueError("a chain of deltas is too long")

    def _base(self, kind: int, offset: int, at: int) -> tuple[int, int]:
        """The offset of a delta's base, and the position after it."""
        base = None
        if kind == _DELTA_OF_OFFSET:
            distance, at = varint(self._data, at)
            base = offset - distance
        elif kind == _DELTA_OF_ID:
            base = self.offset(self._data[at : at + self._id_length])
            at += self._id_length
        if base is None or base < 0:
            raise ValueError("a delta has no base")
        return base, at
