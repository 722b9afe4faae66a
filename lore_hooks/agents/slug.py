"""The folder names that agents derive from a project's path."""

import os
import re
from pathlib import Path

from lore_hooks.util import dirs, spelling, text

MAX_LENGTH = 200
MAX_FOLDERS_OPENED = 500

# The subfolders of each folder, with their slugs as `qwen_slug` gives them.
SubfolderCache = dict[Path, list[tuple[Path, str]]]


def dashed(path: str) -> str:
    """Return the path with a dash for everything but ASCII letters and digits."""
    if not path.isascii():
        path = "".join(map(chr, _utf16_units(path)))
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def claude_code_slug(path: str) -> str:
    """Return Claude Code's slug. A long one is truncated and ends in a hash of the path."""
    slug = dashed(path)
    if len(slug) <= MAX_LENGTH:
        return slug
    value = 0
    for unit in _utf16_units(path):
        value = (value * 31 + unit) % 2**32
    value = min(value, 2**32 - value)  # The absolute value of the signed number.
    digits = ""
    while value:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:MAX_LENGTH]}-{digits or 0}"


def qwen_slug(path: str) -> str:
    """Return Qwen Code's slug, which is in lower case on Windows."""
    return dashed(spelling.lower_on_windows(path))


def worktree_label(path: str) -> str:
    """Return a worktree's name for use in ids, with a digest because names can repeat."""
    return f"{os.path.basename(path)}-{text.digest(spelling.to_text(path))[:4]}"


def existing_folders(name: str, cache: SubfolderCache | None = None) -> list[str]:
    """Return the existing folders whose `dashed` path is `name`.

    Calls that share a `cache` open each folder only once.
    """
    if cache is None:
        cache = {}
    top = spelling.slug_root(name)
    if not top:
        return []
    name = spelling.lower_on_windows(name)
    found = []
    pending = [Path(top)]
    for _ in range(MAX_FOLDERS_OPENED):
        if not pending:
            break
        parent = pending.pop()
        if parent not in cache:
            cache[parent] = [(one, qwen_slug(str(one))) for one in dirs.subfolders(parent)]
        for folder, spelled in cache[parent]:
            if spelled == name:
                found.append(str(folder))
            elif name.startswith(spelled + "-"):
                pending.append(folder)
    return sorted(found)


def folders_with_same_slug(root: str) -> list[str]:
    """Return the other existing folders that have the same Claude Code slug as `root`."""
    found = existing_folders(dashed(root))
    others = [other for other in found if not spelling.is_same_path(other, root)]
    wanted = spelling.lower_on_windows(claude_code_slug(root))
    return [
        other for other in others if spelling.lower_on_windows(claude_code_slug(other)) == wanted
    ]


def _utf16_units(path: str) -> list[int]:
    """Return the path's UTF-16 code units, which is how JavaScript sees it."""
    decoded = spelling.to_text(path).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    data = decoded.encode("utf-16-le")
    return [int.from_bytes(data[at : at + 2], "little") for at in range(0, len(data), 2)]
