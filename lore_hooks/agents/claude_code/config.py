"""Where Claude Code keeps its own files, and how it reads them."""

import json
import os
from pathlib import Path
from typing import Any

from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs, files, spelling


def override(settings: Settings) -> tuple[Path, str] | None:
    """The moved config folder, and what moved it."""
    folder = dirs.from_environment("CLAUDE_CONFIG_DIR")
    if folder:
        return folder, "CLAUDE_CONFIG_DIR"
    value = settings.claude_config_dir
    if value:
        return Path(os.path.expanduser(spelling.to_path(value))), "the setting claude.config_dir"
    return None


def folder(settings: Settings) -> Path:
    """The config folder that Claude Code starts with. Its settings may name another."""
    moved = override(settings)
    path = dirs.home() / ".claude"
    if moved:
        path = moved[0]
    # Claude Code composes the accents of this path on every system.
    return Path(spelling.to_nfc(str(path)))


def state_file(settings: Settings) -> Path:
    moved = override(settings)
    if moved:
        return moved[0] / ".claude.json"
    return dirs.home() / ".claude.json"


def read_json(path: Path, limit: int) -> dict[str, Any]:
    """Like Claude Code, accept a byte-order mark, and an empty or missing file.

    Raises ValueError for anything else that is not a strict JSON object.
    """
    data = files.read_if_present(path, limit) or b""
    codec = "utf-8-sig"
    if data.startswith(b"\xff\xfe"):
        codec = "utf-16"
    text = data.decode(codec, "replace")
    if not text or text.isspace():
        return {}
    try:
        # `int` rejects NaN and Infinity, and `float` takes any number of digits.
        value = json.loads(text, parse_constant=int, parse_int=float)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("not an object")
    return value
