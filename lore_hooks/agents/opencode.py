"""opencode. It keeps no memories, and gets the index, reminders and the guard from plugins."""

from lore_hooks.agents.agent import GUARD, REMINDERS, Agent, JsonServer, Placeholder, Plugin, Setup
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs

_INDEX_PLUGIN = """\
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

_REMINDERS_PLUGIN = """\
const TOOLS = ["read", "edit", "write", "apply_patch", "bash",
  "lore_memory_read", "lore_memory_write"];

// An error in a handler would replace the tool's result.
const quietly = (handler) => (input, output) => handler(input, output).catch(() => {});

export const LoreReminders = async ({ directory }) => {
  const send = (sessionID, event) => ask({ ...event, session_id: sessionID, cwd: directory });
  return {
    "chat.message": quietly(async ({ sessionID }, output) => {
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\\n");
      const text = await send(sessionID, { hook_event_name: "UserPromptSubmit", prompt });
      if (!text) return;
      const messageID = output.message.id;
      const id = `prt_lore_${messageID}`;
      output.parts.push({ id, sessionID, messageID, type: "text", text, synthetic: true });
    }),
    "tool.execute.after": quietly(async ({ sessionID, tool, args }, output) => {
      if (!TOOLS.includes(tool)) return;
      const event = { hook_event_name: "PostToolUse", tool_name: tool, tool_input: args };
      if (tool === "bash" && output.metadata?.exit !== 0) event.error = output.output;
      const text = await send(sessionID, event);
      if (text) output.output += `\\n\\n${text}`;
    }),
    event: quietly(async ({ event }) => {
      if (event.type !== "session.compacted") return;
      const { sessionID } = event.properties;
      await send(sessionID, { hook_event_name: "SessionStart", source: "compact" });
    }),
  };
};
"""

_GUARD_PLUGIN = """\
const TOOLS = ["edit", "write", "apply_patch", "bash"];

export const LoreGuard = async ({ directory }) => ({
  "tool.execute.before": async ({ sessionID, tool }, { args }) => {
    if (!TOOLS.includes(tool)) return;
    const event = { hook_event_name: "PreToolUse", tool_name: tool, tool_input: args };
    // Any error in this handler refuses the call, so a fault must not pass through.
    const reason = await ask({ ...event, session_id: sessionID, cwd: directory }).catch(() => "");
    if (reason) throw new Error(reason);
  },
});
"""


def _setup(settings: Settings) -> Setup:
    home = dirs.xdg("XDG_CONFIG_HOME", ".config") / "opencode"
    path = home / "opencode.jsonc"
    if not path.exists():
        path = home / "opencode.json"
    entry = {"type": "local", "command": Placeholder.PROGRAM_AND_ARGUMENTS}
    server = JsonServer(path, table="mcp", entry=entry, allows_comments=True)
    index = Plugin(home / "plugins/lore.js", _INDEX_PLUGIN)
    reminders = Plugin(home / "plugins/lore-reminders.js", _REMINDERS_PLUGIN, REMINDERS)
    guard = Plugin(home / "plugins/lore-guard.js", _GUARD_PLUGIN, GUARD)
    return Setup(home, [server, index, reminders, guard])


AGENT = Agent(name="opencode", title="opencode", setup=_setup)
