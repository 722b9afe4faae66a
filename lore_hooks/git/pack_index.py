"""Where in a pack an object is. The format is git's Documentation/gitformat-pack."""

import os
import struct
from collections.abc import Callable
from contextlib import ExitStack, closing

from lore_hooks.git.mapped import open_mapped
from lore_hooks.git.packing import Data
from lore_hooks.util import files

# Takes a binary id. None if the pack lacks the object.
FindOffset = Callable[[bytes], int | None]

_HEADER = b"\xfftOc\0\0\0\2"
_IDS_START = len(_HEADER) + 256 * 4
# Searching this many ids in one go is quicker than halving them further.
_FEW_IDS = 256
_BEYOND_2_GB = 1 << 31
_SMALL_FILE_BYTES = 256 * 1024


def contents(path: str, stack: ExitStack) -> Data:
    """A small file is read whole: a mapped one stays open, and there may be a thousand packs."""
    if os.path.getsize(path) <= _SMALL_FILE_BYTES:
        return files.read(path)
    return stack.enter_context(open_mapped(path))


def load(path: str, hash_name: str, stack: ExitStack) -> FindOffset:
    """`stack` closes the file."""
    data = contents(path, stack)
    if data[: len(_HEADER)] == _HEADER:
        return _Version2(data).offset
    return _load_other_version(path, hash_name, stack)


class _Version2:
    """What git has written by default since 2008."""

    def __init__(self, data: Data) -> None:
        self._data = data
        # Where the ids with each first byte begin, and at last how many there are.
        self._starts = (0, *struct.unpack_from(">256I", data, len(_HEADER)))

    def offset(self, object_id: bytes) -> int | None:
        position = self._position(object_id)
        if position is None:
            return None
        count = self._starts[-1]
        # The offsets follow the ids and their checksums.
        table = _IDS_START + count * (len(object_id) + 4)
        offset: int = struct.unpack_from(">I", self._data, table + position * 4)[0]
        if offset >= _BEYOND_2_GB:
            at = table + count * 4 + (offset - _BEYOND_2_GB) * 8
            offset = struct.unpack_from(">Q", self._data, at)[0]
        return offset

    def _position(self, object_id: bytes) -> int | None:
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
            return None
        return position


def _load_other_version(path: str, hash_name: str, stack: ExitStack) -> FindOffset:
    from dulwich.object_format import get_object_format
    from dulwich.objects import RawObjectID
    from dulwich.pack import load_pack_index

    index = stack.enter_context(closing(load_pack_index(path, get_object_format(hash_name))))

    def offset(object_id: bytes) -> int | None:
        try:
            return index.object_offset(RawObjectID(object_id))
        except KeyError:
            return None

    return offset
