"""Read a blob only if it is small. dulwich cannot tell a size without unpacking the object.

The formats are git's Documentation/gitformat-pack and gitformat-loose.
"""

import os
import zlib
from mmap import mmap

from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, ObjectID, RawObjectID
from dulwich.pack import OFS_DELTA, REF_DELTA, Pack, PackFileDisappeared

from lore_hooks.git.mapped import open_mapped
from lore_hooks.git.objects import Objects
from lore_hooks.git.reftable import MAX_VARINT_BYTES, varint

# A small blob may be stored as a delta of a large one, which then has to be unpacked too.
MAX_UNPACKED_BYTES = 32 * 1024 * 1024
# Git writes no longer chain of deltas.
MAX_DELTAS = 4095
# Enough compressed bytes for zlib's tables and the first few bytes of text.
_OPENING_BYTES = 1024


def read(objects: Objects, object_id: bytes, limit: int) -> bytes | None:
    """None if it is over `limit` bytes, too costly to unpack or no blob. KeyError if missing."""
    for store in [objects, *objects.borrowed]:
        for pack in store.packs:
            try:
                return _read_packed(pack, object_id, limit)
            except (KeyError, FileNotFoundError, PackFileDisappeared):
                continue
        try:
            return _read_loose(store, object_id, limit)
        except FileNotFoundError:
            continue
    raise KeyError(object_id)


def _read_loose(store: DiskObjectStore, object_id: bytes, limit: int) -> bytes | None:
    name = object_id.decode()
    with open_mapped(os.path.join(store.path, name[:2], name[2:])) as data:
        header, _, _ = _opening(data, 0).partition(b"\0")
        kind, _, size = header.partition(b" ")
        if kind != b"blob" or int(size) > limit:
            return None
        whole = zlib.decompressobj().decompress(data, len(header) + 1 + int(size))
    return whole[len(header) + 1 :]


def _read_packed(pack: Pack, object_id: bytes, limit: int) -> bytes | None:
    offset = pack.index.object_offset(ObjectID(object_id))
    with open_mapped(os.fspath(pack.data.path)) as data:
        if not _is_small(pack, data, offset, limit):
            return None
    kind, content = pack.get_raw(ObjectID(object_id))
    if kind != Blob.type_num:
        return None
    return content


def _is_small(pack: Pack, data: mmap, offset: int, limit: int) -> bool:
    """Judged from the headers of the object, and of each one that it is built from."""
    unpacked = 0
    for depth in range(MAX_DELTAS + 1):
        size, base = _size_and_base(pack, data, offset)
        unpacked += size
        if depth == 0 and size > limit:
            return False
        if unpacked > MAX_UNPACKED_BYTES:
            return False
        if base is None:
            return True
        offset = base
    return False


def _size_and_base(pack: Pack, data: mmap, offset: int) -> tuple[int, int | None]:
    """An entry's size once unpacked and, if it is a delta, the offset of its base."""
    header, at = _little_endian(data, offset)
    # Bits 4 to 6 are the kind, and the bits around them are the size.
    kind = (header >> 4) & 7
    size = (header >> 7 << 4) | (header & 15)
    if kind == OFS_DELTA:
        distance, at = varint(data, at)
        base = offset - distance
    elif kind == REF_DELTA:
        id_end = at + pack.object_format.oid_length
        base = pack.index.object_offset(RawObjectID(data[at:id_end]))
        at = id_end
    else:
        return size, None
    # A delta opens with the size of its base, and then that of its result.
    delta = _opening(data, at)
    _, at = _little_endian(delta, 0)
    size, _ = _little_endian(delta, at)
    return size, base


def _opening(data: mmap, at: int) -> bytes:
    """The first bytes of the compressed text at `at`."""
    return zlib.decompressobj().decompress(data[at : at + _OPENING_BYTES], 32)


def _little_endian(data: bytes | mmap, at: int) -> tuple[int, int]:
    """A number with seven bits in each byte, and the position after it."""
    value = 0
    for count in range(MAX_VARINT_BYTES):
        byte = data[at + count]
        value |= (byte & 0x7F) << (7 * count)
        if not byte & 0x80:
            return value, at + count + 1
    raise ValueError("a number is too long")
