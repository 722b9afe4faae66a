"""The plugins of opencode and pi, run by Node with a shell script in place of lore."""

import json
import shutil

import pytest
from helpers import BIN, lore, run, script, write

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="needs Node")

PLUGINS = {
    "opencode": ".config/opencode/plugins/lore-reminders.js",
    "pi": ".pi/agent/extensions/lore-reminders.js",
}
# Each plays a prompt, a tool of no interest, a large write and a compaction. It prints the texts
# that the model would get with the prompt and with the write.
CONVERSATIONS = {
    "opencode": """
import { LoreReminders } from "./plugin.mjs";
const on = await LoreReminders({ directory: "/widget" });
const parts = [{ type: "text", text: "hello" }, { type: "text", text: "file", synthetic: true }];
await on["chat.message"]({ sessionID: "s" }, { message: { id: "m" }, parts });
await on["tool.execute.after"]({ sessionID: "s", tool: "glob", args: {} }, { output: "" });
const result = { output: "written" };
const args = { content: "x".repeat(1e6) };
await on["tool.execute.after"]({ sessionID: "s", tool: "write", args }, result);
for (const type of ["session.idle", "session.compacted"])
  await on.event({ event: { type, properties: { sessionID: "s" } } });
const added = parts.slice(2).map((part) => part.text);
console.log(JSON.stringify([added, result.output.split("\\n\\n")]));
""",
    "pi": """
import plugin from "./plugin.mjs";
const on = {};
plugin({ on: (name, handler) => (on[name] = handler) });
const ctx = { cwd: "/widget", sessionManager: { getSessionId: () => "s" } };
const started = await on.before_agent_start({ prompt: "hello" }, ctx);
await on.tool_result({ toolName: "ls", input: {}, content: [] }, ctx);
const content = [{ type: "text", text: "written" }];
const input = { content: "x".repeat(1e6) };
const result = await on.tool_result({ toolName: "write", input, content }, ctx);
await on.session_compact({}, ctx);
const added = started ? [started.message.content] : [];
console.log(JSON.stringify([added, (result?.content ?? content).map((part) => part.text)]));
""",
}
ANSWER = """echo '{"hookSpecificOutput": {"additionalContext": "NOTE"}}'"""


def converse(agent, home, folder, lines, milliseconds=600_000):
    lore("connect", agent)
    if lines:
        script(folder / "lore-agent-hook", f"#!/bin/sh\n{lines}\n")
    plugin = (home / PLUGINS[agent]).read_text().replace(str(BIN), str(folder))
    write(folder / "plugin.mjs", plugin.replace("timeout: 10000", f"timeout: {milliseconds}"))
    done = run(NODE, write(folder / "main.mjs", CONVERSATIONS[agent]))
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.mark.parametrize("agent", PLUGINS)
def test_the_events_go_to_lore_and_its_answers_to_the_model(agent, home, tmp_path):
    shown = converse(agent, home, tmp_path, f"cat >>events; echo >>events; {ANSWER}")
    assert shown == [["NOTE"], ["written", "NOTE"]]
    common = {"session_id": "s", "cwd": "/widget"}
    call = {"tool_name": "write", "tool_input": {"content": "x" * 10**6}}
    assert [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()] == [
        {"hook_event_name": "UserPromptSubmit", "prompt": "hello", **common},
        {"hook_event_name": "PostToolUse", **call, **common},
        {"hook_event_name": "SessionStart", "source": "compact", **common},
    ]


@pytest.mark.parametrize("agent", PLUGINS)
@pytest.mark.parametrize(
    "lines",
    [
        None,
        "true",
        "echo rubbish",
        "echo null",
        ANSWER.replace('"NOTE"', "[1]"),
        f"{ANSWER}; exit 1",
    ],
    ids=["gone", "silent", "rubbish", "null", "not text", "failed"],
)
def test_a_faulty_lore_adds_nothing(agent, home, tmp_path, lines):
    assert converse(agent, home, tmp_path, lines) == [[], ["written"]]


@pytest.mark.parametrize("agent", PLUGINS)
def test_a_lore_that_hangs_is_not_waited_for(agent, home, tmp_path):
    lines = "trap '' TERM; exec sleep 700"
    assert converse(agent, home, tmp_path, lines, milliseconds=200) == [[], ["written"]]
