"""opencode. It keeps no memories, and gets the start-up index from a plugin."""

from typing import TYPE_CHECKING

from lore_hooks.agents.agent import Agent, Settings
from lore_hooks.util import dirs

if TYPE_CHECKING:
    from lore_hooks.agents.setup import Setup

_PLUGIN = """\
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


def _setup(settings: Settings) -> "Setup":
    from lore_hooks.agents.setup import JsonServer, Placeholder, Plugin, Setup

    home = dirs.xdg("XDG_CONFIG_HOME", ".config") / "opencode"
    path = home / "opencode.jsonc"
    if not path.exists():
        path = home / "opencode.json"
    entry = {"type": "local", "command": Placeholder.PROGRAM_AND_ARGUMENTS}
    server = JsonServer(path, table="mcp", entry=entry, allows_comments=True)
    return Setup(home, [server, Plugin(home / "plugins/lore.js", _PLUGIN)])


AGENT = Agent(name="opencode", title="opencode", setup=_setup)
