"""Look up one ref in `packed-refs`. dulwich parses every line, and there may be a million."""

import os
from mmap import mmap

from lore_hooks.git.mapped import open_mapped

_HEADER = b"# pack-refs with:"


def lookup(common_dir: str, name: str) -> str:
    """The ref's object id, or "" if there is none."""
    try:
        with open_mapped(os.path.join(common_dir, "packed-refs")) as data:
            header = data.readline()
            if header.startswith(_HEADER) and b"sorted" in header.split():
                found = _bisect(data, len(header), os.fsencode(name))
            else:
                found = _scan(data, os.fsencode(name))
    except OSError:
        return ""
    return found.decode("ascii", "replace")


def _line_around(data: mmap, at: int) -> tuple[int, int]:
    start = data.rfind(b"\n", 0, at) + 1
    end = data.find(b"\n", at)
    if end == -1:
        end = len(data)
    return start, end


def _bisect(data: mmap, low: int, wanted: bytes) -> bytes:
    high = len(data)
    while low < high:
        start, end = _line_around(data, (low + high) // 2)
        line = data[start:end]
        if line.startswith(b"^") and start > low:
            # This is what a tag points to. The tag itself is on the line before.
            start, tag_end = _line_around(data, start - 1)
            line = data[start:tag_end]
        object_id, _, name = line.partition(b" ")
        if name == wanted:
            return object_id
        if name < wanted:
            low = end + 1
        else:
            high = start
    return b""


def _scan(data: mmap, wanted: bytes) -> bytes:
    at = data.find(b" " + wanted + b"\n", 0)
    if at == -1:
        return b""
    start, _ = _line_around(data, at)
    return data[start:at]
