"""The values for which Claude Code rejects a whole settings file.

Its schema has many more keys, and changes with each release. These are the common ones. A key
that it forgives, such as `hooks` or `theme`, must not be listed.
"""

from typing import Any

_TYPES: dict[str, Any] = {
    "$schema": str,
    "agent": str,
    "alwaysThinkingEnabled": bool,
    "apiKeyHelper": str,
    "autoMemoryDirectory": str,
    "autoMemoryEnabled": bool,
    "autoUpdatesChannel": str,
    "availableModels": list,
    "cleanupPeriodDays": float,  # Settings are read as in JavaScript, where every number is one.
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


def invalid_keys(values: dict[str, Any]) -> list[str]:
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
