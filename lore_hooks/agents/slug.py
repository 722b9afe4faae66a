"""The folder names that agents derive from a project's path."""

import os
import re

from lore_hooks.util import spelling, text

MAX_LENGTH = 200


def _units(path: str) -> list[int]:
    """UTF-16 code units, as JavaScript sees the path."""
    decoded = spelling.to_text(path).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    data = decoded.encode("utf-16-le")
    return [int.from_bytes(data[at : at + 2], "little") for at in range(0, len(data), 2)]


def dashed(path: str) -> str:
    units = path if path.isascii() else "".join(map(chr, _units(path)))
    return re.sub(r"[^A-Za-z0-9]", "-", units)


def worktree_label(path: str) -> str:
    """For ids. Two worktrees may have the same name, so it ends in a digest of the path."""
    return f"{os.path.basename(path)}-{text.digest(spelling.to_text(path))[:4]}"


def capped(path: str) -> str:
    """Claude Code's slug: a long one is cut, and ends in a hash of the whole path."""
    slug = dashed(path)
    if len(slug) <= MAX_LENGTH:
        return slug
    value = 0
    for unit in _units(path):
        value = (value * 31 + unit) % 2**32
    value = min(value, 2**32 - value)  # The absolute value of the signed number.
    digits = ""
    while value:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:MAX_LENGTH]}-{digits or 0}"
