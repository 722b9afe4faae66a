"""The files that a user's agents already have, and what `lore connect` says of them."""

import json

from helpers import lore, snapshot

STRICT = '{\n\t"mcpServers": {\n\t\t"other": {"command": "é"}\n\t},\n\t"n": 1.50\n}'
USERS_HOOK = {"type": "command", "command": "a && /bin/lore context --format hook"}
HOOKS = json.dumps({"hooks": {"SessionStart": [{"hooks": [USERS_HOOK]}]}}) + "\n"
COMMENTED = '\ufeff// top\r\n{\r\n  /* a */ "url": "http://x" // last\r\n}\r\n'
EXISTING = {
    "codex": {
        ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x" # why',
        ".codex/hooks.json": HOOKS,
    },
    "claude": {".claude.json": STRICT, ".claude/settings.json": HOOKS},
    "gemini": {".gemini/settings.json": COMMENTED},
    "qwen": {".qwen/settings.json": STRICT},
    "opencode": {".config/opencode/opencode.jsonc": '{\n  "theme": "dark", // mine\n}\n'},
    "copilot": {".copilot/mcp-config.json": STRICT},
    "pi": {".pi/agent/mcp.json": STRICT},
}


def files(home):
    return {path: data for path, (data, _) in snapshot(home).items() if data is not False}


def status(agent):
    return dict(line.split(None, 1) for line in lore("connect").stdout.splitlines())[agent]
