"""How git shrinks an object: with zlib, and as a delta of another (Documentation/gitformat-pack).

Damaged data raises ValueError, IndexError or zlib.error.
"""

import zlib
from mmap import mmap

from lore_hooks.git.reftable import MAX_VARINT_BYTES

Data = bytes | mmap

# Enough compressed bytes for zlib's tables and the first few bytes of text.
_OPENING_BYTES = 1024
_LONGEST_COPY = 0x10000


def opening(data: Data, at: int) -> bytes:
    """The first bytes of the compressed text at `at`."""
    return zlib.decompressobj().decompress(data[at : at + _OPENING_BYTES], 32)


def inflate(data: Data, at: int, size: int) -> bytes:
    """The compressed text at `at`, which must have this size."""
    inflater = zlib.decompressobj()
    step = size + _OPENING_BYTES
    text = b""
    while not inflater.eof and at < len(data) and len(text) <= size:
        text += inflater.decompress(data[at : at + step], size + 1 - len(text))
        at += step
    if not inflater.eof or len(text) != size:
        raise ValueError("an object has the wrong size")
    return text


def number(data: Data, at: int) -> tuple[int, int]:
    """A number with seven bits in each byte, the lowest first, and the position after it."""
    value = 0
    for count in range(MAX_VARINT_BYTES):
        byte = data[at + count]
        value |= (byte & 0x7F) << (7 * count)
        if not byte & 0x80:
            return value, at + count + 1
    raise ValueError("a number is too long")


def result_size(delta: bytes) -> tuple[int, int]:
    """The size of what a delta makes, and where its instructions begin."""
    _, at = number(delta, 0)  # The size of its base.
    return number(delta, at)


def apply_delta(base: bytes, delta: bytes) -> bytes:
    size, at = result_size(delta)
    made = bytearray()
    while at < len(delta) and len(made) <= size:
        instruction = delta[at]
        at += 1
        if not instruction & 0x80:
            made += delta[at : at + instruction]
            at += instruction
            continue
        # A copy from the base. Its bits say which bytes follow: of the start, then of the length.
        fields = 0
        for place in range(7):
            if instruction >> place & 1:
                fields |= delta[at] << (8 * place)
                at += 1
        start = fields & 0xFFFFFFFF
        length = fields >> 32 or _LONGEST_COPY
        made += base[start : start + length]
    if len(made) != size:
        raise ValueError("a delta has the wrong size")
    return bytes(made)
