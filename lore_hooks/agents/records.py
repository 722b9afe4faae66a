"""The small JSON files in which agents say what a store is for."""

import json
from pathlib import Path

from lore_hooks.util import files


def text_in_file(path: Path, key: str) -> str:
    """The text under `key` in a file's JSON object, or "" if there is none."""
    try:
        return text_in(files.read(path), key)
    except OSError:
        return ""


def text_in(data: bytes, key: str) -> str:
    try:
        value = json.loads(data)[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    if not isinstance(value, str) or "\0" in value:
        return ""
    return value
