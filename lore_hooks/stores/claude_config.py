"""Where Claude Code keeps its own files, and how it reads them."""

import json
import os
import unicodedata
from pathlib import Path
from typing import Any

from lore_hooks import dirs, files


def override(settings: dict[str, Any]) -> tuple[Path, str] | None:
    """The moved config folder, and what moved it."""
    if folder := dirs.from_environment("CLAUDE_CONFIG_DIR"):
        return folder, "CLAUDE_CONFIG_DIR"
    if value := settings["claude.config_dir"]:
        return Path(os.path.expanduser(value)), "the setting claude.config_dir"
    return None


def folder(settings: dict[str, Any]) -> Path:
    moved = override(settings)
    # Claude Code composes the accents of this path on every system.
    return Path(unicodedata.normalize("NFC", str(moved[0] if moved else dirs.home() / ".claude")))


def state_file(settings: dict[str, Any]) -> Path:
    moved = override(settings)
    return (moved[0] if moved else dirs.home()) / ".claude.json"


def read_json(path: Path) -> dict[str, Any]:
    """Like Claude Code, accept a byte-order mark and ignore a file that is not strict JSON."""
    try:
        data = files.read(path, files.ANY_SIZE)
        text = data.decode("utf-16" if data[:2] == b"\xff\xfe" else "utf-8-sig", "replace")
        value = json.loads(text, parse_constant=int)  # `int` rejects NaN and Infinity.
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
