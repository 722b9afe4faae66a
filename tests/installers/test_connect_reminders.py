"""The hooks that `lore connect` installs for reminders."""

import json
import re

import pytest
from connect_helpers import EXISTING, files, status
from helpers import BIN, lore, lore_json, run, write

from lore_hooks.installers import connect, programs
from lore_hooks.state import settings

QUIET = " 2>/dev/null || true"
HOOK_FILES = {
    "codex": ".codex/hooks.json",
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
}


def commands(path):
    events = json.loads(path.read_text())["hooks"].values()
    return [hook["command"] for groups in events for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize("agent", EXISTING)
def test_reminders_can_be_left_out_added_and_taken_out(home, agent):
    for name, content in EXISTING[agent].items():
        write(home / name, content)
    lore("connect", agent, "--no-reminders")
    without = files(home)
    assert b"".join(without.values()).count(b"lore-agent-hook") == 1  # The guard stays.
    assert status(agent) == f"connected, without reminders (run `lore connect {agent}` to add them)"
    assert lore("connect", agent).stdout.startswith("Set up the reminders in ")
    assert status(agent) == "connected"
    assert lore("connect", agent, "--no-reminders").stdout.startswith("Removed the reminders in ")
    assert files(home) == without


def test_the_doctor_and_the_listing_say_who_lacks_them(repo):
    lore("connect", "pi", "--no-reminders", "--allow-write")
    lore("connect", "qwen")
    assert lore_json("doctor")["agents_without_reminders"] == ["pi"]
    assert "`lore connect pi --allow-write` to add them" in status("pi")


def test_the_flag_needs_an_agent():
    assert "name the AGENT" in lore("connect", "--no-reminders", status=2).stderr


@pytest.mark.parametrize("agent", HOOK_FILES)
def test_no_hook_fails_once_lore_is_gone(home, tmp_path, agent):
    lore("connect", agent, "--no-guard")
    installed = commands(home / HOOK_FILES[agent])
    count = 2 if agent in ("codex", "gemini") else 3
    assert installed[1:] == [f"{BIN}/lore-agent-hook --for {agent}{QUIET}"] * count
    for command in installed:
        done = run("sh", "-c", command.replace(str(BIN), str(tmp_path / "gone")))
        assert done.stdout + done.stderr == ""


def test_a_hook_without_the_quiet_ending_is_updated_in_place(home):
    lore("connect", "claude")
    path = home / HOOK_FILES["claude"]
    current = path.read_text()
    write(path, current.replace(QUIET, ""))
    assert status("claude").startswith("connected (run")
    lore("connect", "claude")
    assert path.read_text() == current


def test_one_missing_hook_is_noticed(home):
    lore("connect", "claude")
    path = home / HOOK_FILES["claude"]
    write(path, path.read_text().replace("UserPromptSubmit", "Other"))
    assert status("claude").startswith("partly connected")


@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_a_connection_without_the_hook_for_failures_works_until_it_is_updated(home, repo, agent):
    lore("connect", agent)
    path = home / HOOK_FILES[agent]
    current = json.loads(path.read_text())
    earlier = json.loads(path.read_text())
    del earlier["hooks"]["PostToolUseFailure"]
    write(path, json.dumps(earlier))
    assert status(agent) == f"connected (run `lore connect {agent}` to update the set-up)"
    assert status(agent) in lore("doctor").stdout
    lore("connect", agent)
    assert json.loads(path.read_text()) == current


def test_a_hook_for_failures_from_another_copy_is_noticed(home):
    lore("connect", "claude")
    path = home / HOOK_FILES["claude"]
    before, event, after = path.read_text().partition("PostToolUseFailure")
    write(path, before + event + after.replace(str(BIN), "/elsewhere", 1))
    assert status("claude").startswith("partly connected")


def test_a_missing_file_of_hooks_is_noticed(home):
    lore("connect", "claude")
    (home / HOOK_FILES["claude"]).unlink()
    assert status("claude").startswith("partly connected")


@pytest.mark.parametrize("flag", ["--remove", "--no-reminders"])
def test_the_users_own_hooks_stay(home, flag):
    own = ["make lint", "/bin/lore-agent-hook --for codex | tee log"]
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": line} for line in own]}
    hooks = {"PostToolUse": [group], "UserPromptSubmit": [group]}
    path = write(home / HOOK_FILES["codex"], json.dumps({"hooks": hooks}))
    lore("connect", "codex")
    assert json.loads(path.read_text())["hooks"]["PostToolUse"][0] == group
    lore("connect", "codex", flag)
    left = json.loads(path.read_text())["hooks"]
    left.pop("SessionStart", None)
    if flag == "--no-reminders":
        del left["PreToolUse"]
    assert left == hooks


def test_the_matcher_takes_whole_names(home):
    lore("connect", "gemini")
    (group,) = json.loads((home / HOOK_FILES["gemini"]).read_text())["hooks"]["AfterTool"]
    assert re.search(group["matcher"], "replace")
    assert not re.search(group["matcher"], "mcp_other_replace")


def test_a_moved_lore_replaces_its_hooks(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(programs, "script_path", lambda name: f"/old place/{name}")
        wanted = connect.commands_for("claude", allow_write=False, reminders=True, guard=True)
    connect.apply(connect.plan(connect.setups(settings.load(None))["claude"], wanted))
    assert status("claude").startswith("partly connected")
    lore("connect", "claude")
    assert [
        line.removeprefix("answer=$(").startswith(str(BIN))
        for line in commands(home / HOOK_FILES["claude"])
    ] == [True] * 5


def without_memory_write(settings):
    return re.sub(r"\|mcp_+lore_+memory_write", "", settings)


@pytest.mark.parametrize(
    ("agent", "also_absent"), [("claude", "|PowerShell"), *((agent, "") for agent in HOOK_FILES)]
)
def test_an_earlier_matcher_works_until_it_is_updated(home, agent, also_absent):
    lore("connect", agent)
    path = home / HOOK_FILES[agent]
    current = path.read_text()
    write(path, without_memory_write(current).replace(also_absent, "", 1))
    assert status(agent).startswith("connected (run")
    lore("connect", agent)
    assert path.read_text() == current


@pytest.mark.parametrize("change", ["matcher", "second hook"])
def test_a_matcher_that_is_the_users_stays(home, change):
    lore("connect", "claude")
    path = home / HOOK_FILES["claude"]
    content = json.loads(without_memory_write(path.read_text()))
    (group,) = content["hooks"]["PostToolUse"]
    if change == "matcher":
        group["matcher"] = "Read"
    else:
        group["hooks"].append({"type": "command", "command": "make lint"})
    write(path, json.dumps(content))
    assert status("claude") == "connected"
    lore("connect", "claude")
    assert json.loads(path.read_text()) == content
