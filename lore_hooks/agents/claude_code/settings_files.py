"""Read the settings and environment variables that affect Claude Code's memory.

They are merged with Claude Code's precedence: managed files override the repository's, which
override the user's, which override the environment.
"""

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.agents import trust
from lore_hooks.agents.agent import once_per_project
from lore_hooks.agents.claude_code import config
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling

# Claude Code rejects a whole file in which one of these keys has an invalid value. Its schema has
# many more keys and changes with each release, so only the common ones are here. A key for which
# it tolerates a bad value, such as `hooks` or `theme`, must not be listed.
_TYPES: dict[str, Any] = {
    "$schema": str,
    "agent": str,
    "alwaysThinkingEnabled": bool,
    "apiKeyHelper": str,
    "autoMemoryDirectory": str,
    "autoMemoryEnabled": bool,
    "autoUpdatesChannel": str,
    "availableModels": list,
    "cleanupPeriodDays": float,  # As in JavaScript, every number is read as a float.
    "companyAnnouncements": list,
    "disableAllHooks": bool,
    "disabledMcpjsonServers": list,
    "enableAllProjectMcpServers": bool,
    "enabledPlugins": dict,
    "env": dict,
    "includeCoAuthoredBy": bool,
    "language": str,
    "model": str,
    "outputStyle": str,
    "permissions": dict,
    "plansDirectory": str,
    "respectGitignore": bool,
    "sandbox": dict,
    "spinnerTipsEnabled": bool,
    "statusLine": dict,
}
_PERMISSION_LISTS = ("allow", "ask", "deny", "additionalDirectories")
_MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan")

DIRECTORY = "autoMemoryDirectory"
ENABLED = "autoMemoryEnabled"

CONFIG_DIR = "CLAUDE_CONFIG_DIR"
REMOTE_DIR = "CLAUDE_CODE_REMOTE_MEMORY_DIR"
COWORK_PATH = "CLAUDE_COWORK_MEMORY_PATH_OVERRIDE"
DISABLE = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
SIMPLE = "CLAUDE_CODE_SIMPLE"
VARIABLES = [CONFIG_DIR, REMOTE_DIR, COWORK_PATH, DISABLE, SIMPLE]

# Claude Code ignores a larger file.
_MAX_BYTES = 2 * 1024 * 1024
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


class Choice(NamedTuple):
    """The value of a setting or variable, and where it came from."""

    value: Any
    # The variable, or the key and its file, for `lore doctor`.
    chosen_by: str


# Keyed by the name of the setting or variable.
Choices = dict[str, Choice]


@once_per_project
def load(project: Project) -> Choices:
    """Return the value in effect for each key and variable that is set."""
    started_with = {
        name: Choice(os.environ[name], name) for name in VARIABLES if name in os.environ
    }
    managed: Choices = {}
    for path in _managed_files():
        managed |= _read(project, path, is_managed=True)

    first_file = config.folder(project.settings) / "settings.json"
    user_file = first_file
    user = _read(project, user_file)
    moved = (user | managed).get(CONFIG_DIR)
    # A relative folder lies in the repository, where a clone may have put a settings.json.
    if moved and os.path.isabs(moved.value):
        # Claude Code reads its settings again from there, and keeps only the variables.
        user_file = Path(spelling.to_nfc(moved.value), "settings.json")
        user = {name: choice for name, choice in user.items() if name in VARIABLES}
        user |= _read(project, user_file)

    repository: Choices = {}
    for path in _repository_files(project):
        # In the home folder, the repository's file is the user's own.
        if path not in (first_file, user_file):
            repository |= _read_from_repository(project, path)
    return started_with | user | repository | managed


def all_paths(project: Project) -> list[Path]:
    """Return every file that Claude Code may read its settings from."""
    found = [config.folder(project.settings) / "settings.json"]
    moved = load(project).get(CONFIG_DIR)
    if moved and os.path.isabs(moved.value):
        found.append(Path(spelling.to_nfc(moved.value), "settings.json"))
    return list(dict.fromkeys([*found, *_repository_files(project), *_managed_files()]))


def _invalid_keys(values: dict[str, Any]) -> list[str]:
    return [key for key in _TYPES if key in values and not _is_valid(key, values[key])]


def _is_valid(key: str, value: Any) -> bool:
    if not isinstance(value, _TYPES[key]):
        return False
    if key == "cleanupPeriodDays":
        return bool(value >= 1 and value.is_integer())
    if key == "autoUpdatesChannel":
        return value in ("latest", "stable", "rc")
    if key == "statusLine":
        return value.get("type") == "command" and isinstance(value.get("command"), str)
    if key == "permissions":
        has_lists = all(isinstance(value.get(name, []), list) for name in _PERMISSION_LISTS)
        return has_lists and value.get("defaultMode", "default") in _MODES
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    return True


def _managed_files() -> list[Path]:
    """Return the administrator's settings files, from lowest to highest precedence."""
    folder = dirs.from_environment("LORE_MANAGED_SETTINGS_DIR")
    folder = folder or Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))
    try:
        names = sorted(os.listdir(folder / "managed-settings.d"))
    except OSError:
        names = []
    found = [folder / "managed-settings.json"]
    for name in names:
        if name.endswith(".json") and not name.startswith("."):
            found.append(folder / "managed-settings.d" / name)
    return found


def _repository_files(project: Project) -> list[Path]:
    """Return the repository's settings files, from lowest to highest precedence."""
    found = [project.top / ".claude/settings.json", project.top / ".claude/settings.local.json"]
    if project.root != project.top:
        found.append(project.root / ".claude/settings.local.json")
    return found


def _read_from_repository(project: Project, path: Path) -> Choices:
    """Return what a repository's file may set, which is nothing unless it is trusted."""
    choices = _read(project, path)
    # Claude Code takes none of these from a repository, however trusted.
    for name in (CONFIG_DIR, REMOTE_DIR, COWORK_PATH, SIMPLE):
        choices.pop(name, None)
    if choices and not trust.is_trusted(project):
        trust.warn_untrusted(project, f"{' and '.join(choices)} in {path}")
        return {}
    return choices


def _read(project: Project, path: Path, *, is_managed: bool = False) -> Choices:
    """Return the memory settings in one file. Warn if Claude Code would ignore the file."""
    project.depends_on(path)
    try:
        values = config.read_json(path, _MAX_BYTES)
    except OSError as error:
        project.warn(f"left out the settings in {path}: {error.strerror}")
        return {}
    except ValueError:
        project.warn(f"left out the settings in {path}: it is not a valid JSON object")
        return {}
    invalid = _invalid_keys(values)
    choices = _choices({key: values[key] for key in values if key not in invalid}, path)
    # A managed file loses only the invalid key.
    if invalid and choices and not is_managed:
        project.warn(
            f"left out {' and '.join(choices)} in {path}: Claude Code ignores the whole file, "
            f"because the value of {invalid[0]} is invalid"
        )
        return {}
    return choices


def _choices(values: dict[str, Any], path: Path) -> Choices:
    """Pick the memory-related keys and `env` variables out of a file's values."""
    choices = {}
    for key in (DIRECTORY, ENABLED):
        if key in values:
            choices[key] = Choice(values[key], f"{key} in {path}")
    variables = values.get("env", {})
    for name in VARIABLES:
        value = variables.get(name)
        if isinstance(value, bool | float):
            value = str(value).lower().removesuffix(".0")  # As JavaScript spells it.
        if isinstance(value, str) and "\0" not in value:
            choices[name] = Choice(spelling.to_path(value), f"{name} in {path}")
    if CONFIG_DIR in choices and not choices[CONFIG_DIR].value:
        del choices[CONFIG_DIR]  # Unlike the others, it cannot be unset this way.
    return choices
