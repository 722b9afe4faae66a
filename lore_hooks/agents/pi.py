"""pi. It keeps no memories, and gets the index, reminders and the guard from extensions."""

from lore_hooks.agents.agent import GUARD, REMINDERS, STDIO, Agent, JsonServer, Plugin, Setup
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs

_INDEX_EXTENSION = """\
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

_REMINDERS_EXTENSION = """\
const TOOLS = ["read", "edit", "write", "bash",
  "mcp__lore__memory_read", "mcp__lore__memory_write"];

// pi would show an error in a handler to the user.
const quietly = (handler) => (event, ctx) => handler(event, ctx).catch(() => {});

const send = (ctx, event) =>
  ask({ ...event, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd });

async function onPrompt({ prompt }, ctx) {
  const text = await send(ctx, { hook_event_name: "UserPromptSubmit", prompt });
  if (text) return { message: { customType: "lore", content: text, display: false } };
}

async function afterTool({ toolName, input, content, isError }, ctx) {
  if (!TOOLS.includes(toolName)) return;
  const event = { hook_event_name: "PostToolUse", tool_name: toolName, tool_input: input };
  if (isError) event.error = content.map((part) => part.text).join("\\n");
  const text = await send(ctx, event);
  if (text) return { content: [...content, { type: "text", text }] };
}

async function afterCompaction(_event, ctx) {
  await send(ctx, { hook_event_name: "SessionStart", source: "compact" });
}

export default function (pi) {
  pi.on("before_agent_start", quietly(onPrompt));
  pi.on("tool_result", quietly(afterTool));
  pi.on("session_compact", quietly(afterCompaction));
}
"""

_GUARD_EXTENSION = """\
const TOOLS = ["edit", "write", "bash"];

async function beforeTool({ toolName, input }, ctx) {
  if (!TOOLS.includes(toolName)) return;
  const event = { hook_event_name: "PreToolUse", tool_name: toolName, tool_input: input };
  const session_id = ctx.sessionManager.getSessionId();
  const reason = await ask({ ...event, session_id, cwd: ctx.cwd });
  if (reason) return { block: true, reason };
}

export default function (pi) {
  // An error in this handler would refuse the call.
  pi.on("tool_call", (event, ctx) => beforeTool(event, ctx).catch(() => {}));
}
"""


def _setup(settings: Settings) -> Setup:
    home = dirs.from_environment("PI_CODING_AGENT_DIR") or dirs.home() / ".pi/agent"
    server = JsonServer(home / "mcp.json", entry={**STDIO, "exposure": "direct"})
    index = Plugin(home / "extensions/lore.js", _INDEX_EXTENSION)
    reminders = Plugin(home / "extensions/lore-reminders.js", _REMINDERS_EXTENSION, REMINDERS)
    guard = Plugin(home / "extensions/lore-guard.js", _GUARD_EXTENSION, GUARD)
    return Setup(home, [server, index, reminders, guard])


AGENT = Agent(name="pi", title="pi", setup=_setup)
