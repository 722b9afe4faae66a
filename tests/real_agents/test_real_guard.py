"""Each real agent is refused a forbidden call before it runs, and is shown the memory."""

import drivers
import pytest
from connecting import connect
from helpers import commit, lore_json, write
from rule_helpers import write_rules
from tool_calls import AGENTS, WRITERS, create, edit, read, shell

BODY = "BODY-OF-THE-NOTE"


def connect_guard(agent, home, repo):
    if agent == "codex":
        write(home / ".codex/config.toml", 'sandbox_mode = "workspace-write"\n')
    connect(agent, home, repo, "--no-reminders")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_command_and_a_write_are_refused_and_go_through_when_repeated(agent, home, repo, store):
    write_rules(store, "no-job", {"command": "sh job.sh"}, body=f"{BODY} about jobs")
    write_rules(store, "no-x", {"adds": "x = 1"}, body=f"{BODY} about x")
    write(repo / "job.sh", "echo $1 >>ran.txt\n")
    write(repo / "look.sh", "test -e new.py && echo IS-THERE || echo IS-MISSING\n")
    connect_guard(agent, home, repo)
    repeated, other = shell(agent, "sh job.sh repeated"), shell(agent, "sh job.sh other")
    new = create(agent, repo / "new.py")
    calls = [repeated, repeated, other, new, shell(agent, "sh look.sh"), new]
    run = getattr(drivers, agent)(home, repo, calls)
    assert (repo / "ran.txt").read_text() == "repeated\n"
    assert [BODY in result for result in run.results] == [True, False, True, True, False, False]
    assert f"| {BODY} about jobs" in run.results[0]
    assert f"| {BODY} about x" in run.results[3]
    assert "IS-MISSING" in run.results[4]
    assert (repo / "new.py").read_text() == "x = 1\n"
    assert [one["after"] for one in lore_json("reminders")][1:] == ["shell", "shell"]


@pytest.mark.parametrize("agent", WRITERS)
def test_an_edit_is_refused(agent, home, repo, store):
    commit(repo, {"a.js": "show(1)\n"})
    write_rules(store, "dialogs", {"adds": "alert("}, body=BODY)
    connect_guard(agent, home, repo)
    path = repo / "a.js"
    calls = [read(agent, path), edit(agent, path, "show", "alert")]
    assert BODY in getattr(drivers, agent)(home, repo, calls).results[1]
    assert path.read_text() == "show(1)\n"


def test_copilot_is_refused_a_patch(home, repo, store):
    write_rules(store, "dialogs", {"adds": "alert("}, body=BODY)
    connect_guard("copilot", home, repo)
    patch = "*** Begin Patch\n*** Add File: a.js\n+alert(1)\n*** End Patch"
    run = drivers.copilot(
        home, repo, [("apply_patch", {"input": patch})], {"COPILOT_MODEL": "gpt-5.4"}
    )
    assert BODY in run.results[0]
    assert not (repo / "a.js").exists()


def test_the_guard_approves_nothing_in_claude_code(home, repo, store):
    write_rules(store, "no-job", {"command": "touch ran.txt"}, body=BODY)
    connect_guard("claude", home, repo)
    call = shell("claude", "touch ran.txt")
    run = drivers.claude(home, repo, [call, call], allows_tools=False)
    assert [BODY in result for result in run.results] == [True, False]
    assert not (repo / "ran.txt").exists()
