"""Read thousands of packed trees and commits, at a fraction of dulwich's cost for each.

The format is git's Documentation/gitformat-pack. What is unusual is left to dulwich.
"""

import os
import struct
import zlib
from contextlib import ExitStack
from mmap import mmap

from dulwich.objects import RawObjectID
from dulwich.pack import OFS_DELTA, REF_DELTA, PackFileDisappeared, apply_delta

from lore_hooks.git.blobs import MAX_DELTAS
from lore_hooks.git.mapped import open_mapped
from lore_hooks.git.objects import Objects
from lore_hooks.git.reftable import varint

MAX_KEPT_BYTES = 32 * 1024 * 1024
_INDEX_HEADER = b"\xfftOc\0\0\0\2"
_IDS_START = len(_INDEX_HEADER) + 256 * 4
# Searching this many ids in one go is quicker than halving them further.
_FEW_IDS = 256


class _Index:
    def __init__(self, data: mmap) -> None:
        self._data = data
        # Where the ids with each first byte begin, and at last how many there are.
        self._starts = (0, *struct.unpack_from(">256I", data, len(_INDEX_HEADER)))

    def offset(self, object_id: bytes) -> int:
        length = len(object_id)
        low = self._starts[object_id[0]]
        high = self._starts[object_id[0] + 1]
        while high - low > _FEW_IDS:
            middle = (low + high) // 2
            at = _IDS_START + middle * length
            if self._data[at : at + length] > object_id:
                high = middle
            else:
                low = middle
        at = self._data.find(object_id, _IDS_START + low * length, _IDS_START + high * length)
        position, misaligned = divmod(at - _IDS_START, length)
        if at < 0 or misaligned:
            raise KeyError(object_id)
        # The offsets follow the ids and their checksums.
        at = _IDS_START + self._starts[-1] * (length + 4) + position * 4
        if self._data[at] & 0x80:  # It lies beyond 2 GB.
            raise KeyError(object_id)
        return int.from_bytes(self._data[at : at + 4], "big")


class Reader:
    def __init__(self, objects: Objects, stack: ExitStack) -> None:
        """`stack` closes the files."""
        self.id_length = objects.object_format.oid_length
        self._objects = objects
        self._packs = []
        for store in [objects, *objects.borrowed]:
            for pack in store.packs:
                try:
                    path = os.fspath(pack.data.path)
                    data = stack.enter_context(open_mapped(path))
                    index = stack.enter_context(open_mapped(path.removesuffix("pack") + "idx"))
                except (OSError, PackFileDisappeared):
                    continue  # Git has just repacked it.
                if index[: len(_INDEX_HEADER)] == _INDEX_HEADER:
                    self._packs.append((_Index(index), data))
        self._kept: dict[tuple[int, int], bytes] = {}
        self._kept_bytes = 0

    def read(self, object_id: bytes) -> bytes:
        """By the binary id. KeyError if it is missing."""
        for number, (index, data) in enumerate(self._packs):
            try:
                return self._unpack(number, data, index.offset(object_id))
            except KeyError:
                continue
        return self._objects.get_raw(RawObjectID(object_id))[1]

    def _unpack(self, number: int, data: mmap, offset: int) -> bytes:
        deltas = []
        while (number, offset) not in self._kept:
            content, base = _entry(data, offset)
            if base is None:
                self._keep(number, offset, content)
                break
            deltas.append((offset, content))
            if len(deltas) > MAX_DELTAS:
                raise ValueError("a chain of deltas is too long")
            offset = base
        content = self._kept[number, offset]
        for offset, delta in reversed(deltas):
            content = b"".join(apply_delta(content, delta))
            self._keep(number, offset, content)
        return content

    def _keep(self, number: int, offset: int, content: bytes) -> None:
        if self._kept_bytes > MAX_KEPT_BYTES:
            self._kept.clear()
            self._kept_bytes = 0
        self._kept[number, offset] = content
        self._kept_bytes += len(content)


def _entry(data: mmap, offset: int) -> tuple[bytes, int | None]:
    """An entry's bytes and, if they are a delta, the offset of its base."""
    kind = (data[offset] >> 4) & 7
    size = data[offset] & 15
    at = offset + 1
    for shift in range(4, 32, 7):
        if not data[at - 1] & 0x80:
            break
        size |= (data[at] & 0x7F) << shift
        at += 1
    base = None
    if kind == REF_DELTA:
        raise KeyError(offset)
    if kind == OFS_DELTA:
        distance, at = varint(data, at)
        base = offset - distance
    # Compressing makes no text much longer.
    inflater = zlib.decompressobj()
    content = inflater.decompress(data[at : at + size + size // 8 + 64], size + 1)
    if not inflater.eof or len(content) != size:
        raise KeyError(offset)
    return content, base
