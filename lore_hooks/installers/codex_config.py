"""Lore's part of Codex's `config.toml`."""

import re
import tomllib
from typing import Any

import tomlkit

from lore_hooks.installers.client import Commands, is_namesake, refuse_namesake, stdio
from lore_hooks.stores import sources

# Codex waits one second for a server, and the MCP SDK takes longer to import. `required = true`
# would make it wait too, but then a broken lore would stop Codex.
_GRACE, _GRACE_MS = "mcp_optional_startup_grace_ms", 10_000
_ADDED = "  # added by lore"
_RAISED = "  # raised by lore from "
# Codex starts servers with an almost empty environment.
_ENVIRONMENT = [*sources.ENVIRONMENT, "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]


def _servers(text: str) -> dict[str, Any]:
    servers = tomllib.loads(text).get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get("lore", {}), dict):
        raise ValueError("mcp_servers.lore is not a table")
    return servers


def add(text: str, commands: Commands) -> str:
    current = _servers(text).get("lore")
    refuse_namesake(current)
    passed = [*(current or {}).get("env_vars", [])]
    passed += [name for name in _ENVIRONMENT if name not in passed]
    entry = stdio(commands) | {"env_vars": passed}
    appended = text + "\n" + tomlkit.dumps({"mcp_servers": {"lore": entry}})
    if current is None and _is_valid(appended):
        text = appended
    else:
        document: Any = tomlkit.parse(text)
        if current is None:
            document["mcp_servers"]["lore"] = tomlkit.inline_table()
        for key, value in entry.items():
            if (current or {}).get(key) != value:
                document["mcp_servers"]["lore"][key] = value
        text = tomlkit.dumps(document)
    grace = tomllib.loads(text).get(_GRACE)
    if grace is None:
        # Top-level keys must come before any table, and a schema directive before them.
        text = re.sub(
            r"\A(#:schema.*\n)?", rf"\g<0>{_GRACE} = {_GRACE_MS}{_ADDED}\n", text, count=1
        )
    elif isinstance(grace, int) and grace < _GRACE_MS:
        raised = rf"\g<1>{_GRACE_MS}{_RAISED}\2"
        text = re.sub(rf"(?m)^(\s*{_GRACE}\s*=\s*)([\d_]+)", raised, text, count=1)
    tomllib.loads(text)
    return text


def _is_valid(text: str) -> bool:
    try:
        tomllib.loads(text)
    except ValueError:
        return False
    return True


def remove(text: str) -> str:
    wanted = tomllib.loads(text)
    if "lore" in _servers(text) and not is_namesake(_servers(text)["lore"]):
        del wanted["mcp_servers"]["lore"]
        # By lines where that is right: tomlkit would take the comments that follow the table too.
        table = r"(?m)(?:^\n)?^\[mcp_servers\.lore(?:\.[^\n]*)?\][^\n]*\n(?:[^\[#\n][^\n]*\n?)*"
        by_lines = re.sub(table, "", text)
        if _is_valid(by_lines) and {"mcp_servers": {}} | tomllib.loads(by_lines) == wanted:
            text = by_lines
        else:
            document: Any = tomlkit.parse(text)
            del document["mcp_servers"]["lore"]
            text = tomlkit.dumps(document)
    text = re.sub(rf"(?m)^{_GRACE} = \d+{_ADDED}\n", "", text)
    return re.sub(rf"{_GRACE_MS}{_RAISED}([\d_]+)", r"\1", text)
