"""Each agent that lore can connect: its files, and its traps."""

import json
from pathlib import Path
from typing import Any

from lore_hooks.agents.claude_code import config
from lore_hooks.installers import toml_server, json_edits
from lore_hooks.installers.edit import Client, Commands, Edit, stdio
from lore_hooks.util import dirs

# A resumed conversation still has the index. Gemini CLI and Qwen Code add it anew, and only once.
_NOT_ON_RESUME = "startup|clear|compact"

_PI_EXTENSION = """\
const [command, ...args] = ARGV;

export default function (pi) {
  let index = "";
  pi.on("session_start", async (_event, ctx) => {
    index = "";
    try {
      const result = await pi.exec(command, args, { cwd: ctx.cwd, timeout: 10000 });
      if (result.code === 0) index = result.stdout.trim();
    } catch {}
  });
  pi.on("before_agent_start", (event) => {
    if (index) event.systemPromptOptions.sections.lore = index;
  });
}
"""
_OPENCODE_PLUGIN = """\
import { execFile } from "node:child_process";

const [command, ...args] = ARGV;

export const Lore = async ({ directory }) => {
  const indexes = new Map();
  const read = () =>
    new Promise((resolve) => {
      execFile(command, args, { cwd: directory, timeout: 10000 }, (error, stdout) =>
        resolve(error ? "" : stdout.trim()),
      ).stdin?.end();
    }).catch(() => "");
  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!indexes.has(sessionID)) indexes.set(sessionID, read());
      const index = await indexes.get(sessionID);
      if (!index) return;
      // Some model servers refuse a second system message.
      output.system[0] = [output.system[0], index].filter(Boolean).join("\\n\\n");
    },
  };
};
"""


def _codex() -> Client:
    folder = dirs.from_environment("CODEX_HOME") or dirs.home() / ".codex"
    edits = [
        Edit(
            folder / "config.toml",
            "the MCP server",
            toml_server.add,
            toml_server.remove,
            toml_server.works,
        ),
        json_edits.session_hook(folder / "hooks.json", strict=True, matcher=_NOT_ON_RESUME),
    ]
    trust = "In Codex, run /hooks and trust lore's hook. Until then Codex skips it in silence."
    return Client("Codex", folder, edits, [trust])


def _claude(settings: dict[str, Any]) -> Client:
    folder = config.folder(settings)
    edits = [
        json_edits.server(config.state_file(settings), "mcpServers", stdio, strict=True),
        json_edits.session_hook(folder / "settings.json", strict=True, matcher=_NOT_ON_RESUME),
    ]
    return Client("Claude Code", folder, edits, ["Allow lore's tools when Claude Code asks."])


def _like_gemini(title: str, folder: Path, *first: str) -> Client:
    path = folder / "settings.json"
    edits = [
        json_edits.server(path, "mcpServers", stdio, strict=False),
        json_edits.session_hook(path, strict=False),
    ]
    allow = (
        f"Allow lore's tools when {title} asks. For headless use, allow them for good, or add "
        f'"trust": true to mcpServers.lore in {path}.'
    )
    return Client(title, folder, edits, [*first, allow])


def _opencode() -> Client:
    folder = dirs.xdg("XDG_CONFIG_HOME", ".config") / "opencode"
    path = folder / ("opencode.jsonc" if (folder / "opencode.jsonc").exists() else "opencode.json")
    edits = [
        json_edits.server(
            path, "mcp", lambda c: {"type": "local", "command": c.server}, strict=False
        ),
        json_edits.plugin(folder / "plugins/lore.js", _OPENCODE_PLUGIN),
    ]
    return Client("opencode", folder, edits)


def _pi() -> Client:
    folder = dirs.from_environment("PI_CODING_AGENT_DIR") or dirs.home() / ".pi/agent"
    edits = [
        json_edits.server(
            folder / "mcp.json",
            "mcpServers",
            lambda c: stdio(c) | {"exposure": "direct"},
            strict=True,
        ),
        json_edits.plugin(folder / "extensions/lore.js", _PI_EXTENSION),
    ]
    return Client("pi", folder, edits)


def clients(settings: dict[str, Any]) -> dict[str, Client]:
    """By the name of each agent's command."""
    gemini = (dirs.from_environment("GEMINI_CLI_HOME") or dirs.home()) / ".gemini"
    qwen = dirs.from_environment("QWEN_HOME") or dirs.home() / ".qwen"
    return {
        "codex": _codex(),
        "claude": _claude(settings),
        "gemini": _like_gemini("Gemini CLI", gemini, "Trust your project's folder when asked."),
        "qwen": _like_gemini("Qwen Code", qwen),
        "opencode": _opencode(),
        "pi": _pi(),
    }


def snippet(editor: str, commands: Commands) -> tuple[str, str]:
    """The file and the JSON to paste, for an editor that lore does not edit."""
    if editor == "cursor":
        return "~/.cursor/mcp.json", json.dumps({"mcpServers": {"lore": stdio(commands)}}, indent=2)
    servers = {"servers": {"lore": {"type": "stdio"} | stdio(commands)}}
    return ".vscode/mcp.json", json.dumps(servers, indent=2)
