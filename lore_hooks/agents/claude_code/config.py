"""Locate Claude Code's configuration files, and read them as it does."""

import json
import os
from pathlib import Path
from typing import Any

from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs, files, spelling


def override(settings: Settings) -> tuple[Path, str] | None:
    """Return the custom config folder and the variable or setting that names it, if any."""
    folder = dirs.from_environment("CLAUDE_CONFIG_DIR")
    if folder:
        return folder, "CLAUDE_CONFIG_DIR"
    value = settings.claude_config_dir
    if value:
        return Path(os.path.expanduser(spelling.to_path(value))), "the setting claude.config_dir"
    return None


def folder(settings: Settings) -> Path:
    """Return the config folder that Claude Code starts with. Its settings may name another."""
    moved = override(settings)
    path = moved[0] if moved else dirs.home() / ".claude"
    # Claude Code normalises this path to NFC on every system.
    return Path(spelling.to_nfc(str(path)))


def state_file(settings: Settings) -> Path:
    """Return the path of `.claude.json`, which lists MCP servers and known projects."""
    moved = override(settings)
    return (moved[0] if moved else dirs.home()) / ".claude.json"


def project_entries(settings: Settings) -> dict[str, Any]:
    """Return the state file's entries by project folder, or `{}` if it cannot be read."""
    try:
        state = read_json(state_file(settings), files.ANY_SIZE)
    except (OSError, ValueError):
        return {}
    entries = state.get("projects")
    return entries if isinstance(entries, dict) else {}


def read_json(path: Path, limit: int) -> dict[str, Any]:
    """Return a file's JSON object. As in Claude Code, an empty or missing file gives `{}`.

    A byte-order mark is accepted. Anything else that is not a strict JSON object raises ValueError.
    """
    data = files.read_if_present(path, limit) or b""
    codec = "utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig"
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
