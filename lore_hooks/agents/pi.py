"""pi. It keeps no memories, and gets the start-up index from an extension."""

from typing import TYPE_CHECKING

from lore_hooks.agents.agent import Agent, Settings
from lore_hooks.util import dirs

if TYPE_CHECKING:
    from lore_hooks.agents.setup import Setup

_EXTENSION = """\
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


def _setup(settings: Settings) -> "Setup":
    from lore_hooks.agents.setup import STDIO, JsonServer, Plugin, Setup

    home = dirs.from_environment("PI_CODING_AGENT_DIR") or dirs.home() / ".pi/agent"
    server = JsonServer(home / "mcp.json", entry={**STDIO, "exposure": "direct"})
    return Setup(home, [server, Plugin(home / "extensions/lore.js", _EXTENSION)])


AGENT = Agent(name="pi", title="pi", setup=_setup)
