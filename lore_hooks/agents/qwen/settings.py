"""The one setting of Qwen Code that moves its memories."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from lore_hooks.util import dirs, encoding, files, spelling

KEY = "advanced.runtimeOutputDir"
SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
SYSTEM_DEFAULTS = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

_SYSTEM_FOLDERS = {
    "darwin": "/Library/Application Support/QwenCode",
    "win32": r"C:\ProgramData\qwen-code",
}
# A string or comment that is never closed matches to the end, so nothing is scanned twice.
_STRING_OR_COMMENT = r'(?s)("[^"]*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)'
_VARIABLE = r"(?a)\$(\w+)|\$\{(\w+)\}"


def system_file() -> Path:
    folder = Path(_SYSTEM_FOLDERS.get(sys.platform, "/etc/qwen-code"))
    moved = dirs.from_environment("LORE_MANAGED_SETTINGS_DIR")
    if moved:
        folder = moved / "qwen-code"
    return dirs.from_environment(SYSTEM_SETTINGS) or folder / "settings.json"


def defaults_file() -> Path:
    return dirs.from_environment(SYSTEM_DEFAULTS) or system_file().parent / "system-defaults.json"


def runtime_folder(warn: Callable[[str], None], path: str | Path) -> str | None:
    """The setting's value in one file, or None if it has none."""
    try:
        data = files.read(path)
    except OSError:
        return None
    if "runtimeOutputDir" not in encoding.decode_config(data):
        return None
    try:
        values = json.loads(without_comments(data.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        warn(f"left out the settings in {path}: it is not a valid JSON object in UTF-8")
        return None
    try:
        value = values["advanced"]["runtimeOutputDir"]
    except (KeyError, TypeError):
        return None
    if not isinstance(value, str) or "\0" in value:
        return None
    return with_variables(spelling.to_path(value))


def without_comments(source: str) -> str:
    # With these two escapes spelled as numbers, any quote ends a string.
    source = source.replace("\\\\", "\\u005c").replace('\\"', "\\u0022")
    return re.sub(_STRING_OR_COMMENT, lambda match: match[1] or " ", source)


def with_variables(value: str) -> str:
    return re.sub(_VARIABLE, lambda match: os.environ.get(match[1] or match[2], match[0]), value)
