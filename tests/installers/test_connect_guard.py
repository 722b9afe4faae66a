"""The hooks and plugins that `lore connect` installs for the guard."""

import json
import shutil

import pytest
from connect_helpers import EXISTING, files, status
from helpers import BIN, lore, lore_json, run, script, write
from rule_helpers import write_rules

NODE = shutil.which("node")
PLUGINS = {
    "opencode": ".config/opencode/plugins/lore-guard.js",
    "pi": ".pi/agent/extensions/lore-guard.js",
}
# Each plays a read and a command, and prints the reasons for refusing them.
CONVERSATIONS = {
    "opencode": """
import { LoreGuard } from "./plugin.mjs";
const before = (await LoreGuard({ directory: "/widget" }))["tool.execute.before"];
const call = (tool) => before({ sessionID: "s", tool }, { args: {} }).catch((e) => e.message);
console.log(JSON.stringify([await call("read"), await call("bash")]));
""",
    "pi": """
import plugin from "./plugin.mjs";
const on = {};
plugin({ on: (name, handler) => (on[name] = handler) });
const ctx = { cwd: "/widget", sessionManager: { getSessionId: () => "s" } };
const call = async (toolName) => (await on.tool_call({ toolName, input: {} }, ctx))?.reason;
console.log(JSON.stringify([await call("read"), await call("bash")]));
""",
}
ANSWER = """echo '{"hookSpecificOutput": {"permissionDecisionReason": "NO"}}'"""


@pytest.mark.parametrize("agent", EXISTING)
def test_the_guard_can_be_left_out_added_and_taken_out(home, agent):
    for name, content in EXISTING[agent].items():
        write(home / name, content)
    lore("connect", agent, "--no-guard")
    without = files(home)
    assert status(agent) == f"connected, without the guard (run `lore connect {agent}` to add it)"
    assert lore("connect", agent).stdout.startswith("Set up the guard in ")
    assert status(agent) == "connected"
    assert lore("connect", agent, "--no-guard").stdout.startswith("Removed the guard in ")
    assert files(home) == without
    lore("connect", agent, "--no-guard", "--no-reminders")
    assert b"lore-agent-hook" not in b"".join(files(home).values())


def test_setup_adds_it_only_to_a_new_connection_and_uninstall_removes_it(home, repo):
    lore("connect", "pi", "--no-guard", "--no-reminders")
    lore("connect", "qwen", "--no-guard")
    (home / ".claude").mkdir()
    lore("setup", "--yes")
    assert status("claude") == "connected"
    report = lore_json("doctor")
    assert report["agents_without_guard"] == ["qwen", "pi"]
    assert report["agents_without_reminders"] == ["pi"]
    lore("connect", "pi")
    lore("uninstall", "--yes")
    assert b"lore-agent-hook" not in b"".join(files(home).values())


def test_the_flag_needs_an_agent():
    assert "name the AGENT" in lore("connect", "--no-guard", status=2).stderr


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_hook_that_cursor_runs_always_prints_json(shell, home, repo, store, tmp_path):
    lore("connect", "claude")
    (group,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    command = group["hooks"][0]["command"]
    write_rules(store, "ask", {"command": "git push"}, body="100%s \\n  *")
    call = {"tool_name": "Shell", "tool_input": {"command": "git push"}, "conversation_id": "c"}
    event = json.dumps({"hook_event_name": "preToolUse", "cursor_version": "3.1", **call})

    def answer(command, **env):
        done = run(shell, "-c", command, stdin=event, env=env)
        assert done.stderr == ""
        return json.loads(done.stdout)

    assert answer(command.replace(str(BIN), str(tmp_path / "gone"))) == {}
    assert answer(command, LORE_HOOK_SECONDS="0.001") == {}
    assert answer(command)["agent_message"].endswith("| 100%s \\n  *\n")
    assert answer(command) == {}


@pytest.mark.skipif(not NODE, reason="needs Node")
@pytest.mark.parametrize("agent", PLUGINS)
@pytest.mark.parametrize(
    ("lines", "reason"),
    [(ANSWER, "NO"), (None, None), ("echo rubbish", None), (f"{ANSWER}; exit 1", None)],
    ids=["refusal", "gone", "rubbish", "failed"],
)
def test_a_plugin_refuses_only_when_lore_does(agent, lines, reason, home, tmp_path):
    lore("connect", agent)
    if lines:
        script(tmp_path / "lore-agent-hook", f"#!/bin/sh\n{lines}\n")
    plugin = (home / PLUGINS[agent]).read_text().replace(str(BIN), str(tmp_path))
    write(tmp_path / "plugin.mjs", plugin.replace("timeout: 10000", "timeout: 600000"))
    done = run(NODE, write(tmp_path / "main.mjs", CONVERSATIONS[agent]))
    assert json.loads(done.stdout) == [None, reason]
