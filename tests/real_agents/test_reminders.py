"""A memory reaches each real agent when it touches the memory's subject."""

import json
from contextlib import suppress
from functools import partial

import drivers
import pytest
from connecting import connect
from helpers import BIN, commit, lore, write, write_memory
from tool_calls import AGENTS, WRITERS, create, edit, read, shell

BODY = "BODY-OF-THE-NOTE"


@pytest.fixture(autouse=True)
def warned_file(repo, store):
    commit(repo, {"src/ledger.py": "CENTS = 100\n", "src/colours.py": "RED = 1\n"})
    warn(store, "rounding", "src/ledger.py", BODY)


def warn(store, name, path, body):
    fields = f"name: {name}\ndescription: About {name}\npaths: [{path}]\n"
    write(store / f"{name}.md", f"---\n{fields}---\n\n{body}\n")


def counts(run, text):
    return [request.count(text) for request in run.requests]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_memory_comes_once_with_the_file_that_it_warns_about(agent, home, repo):
    connect(agent, home, repo)
    ledger = read(agent, repo / "src/ledger.py")
    calls = [read(agent, repo / "src/colours.py"), ledger, ledger]
    run = getattr(drivers, agent)(home, repo, calls)
    assert "RED = 1" in run.results[0]
    assert "CENTS = 100" in run.results[1]
    assert counts(run, BODY) == [0, 0, 1, 1]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_prompt_a_write_and_a_command_remind_but_not_of_an_opened_memory(
    agent, home, repo, store
):
    warn(store, "asked", "src/asked.py", "BODY-FOR-THE-PROMPT")
    warn(store, "written", "src/written.py", "BODY-FOR-THE-WRITE")
    warn(store, "listed", "src/listed.py", "BODY-FOR-THE-COMMAND")
    commit(repo, {"src/asked.py": "", "src/listed.py": "y = 2\n"})
    if agent == "codex":
        write(home / ".codex/config.toml", 'sandbox_mode = "workspace-write"\n')
    connect(agent, home, repo)
    calls = [
        create(agent, repo / "src/written.py"),
        shell(agent, "head src/listed.py"),
        ("lore:memory_read", {"name": "rounding"}),
        read(agent, repo / "src/ledger.py"),
    ]
    run = getattr(drivers, agent)(home, repo, calls, prompt="Tidy src/asked.py")
    assert counts(run, "BODY-FOR-THE-PROMPT") == [1, 1, 1, 1, 1]
    assert counts(run, "BODY-FOR-THE-WRITE") == [0, 1, 1, 1, 1]
    assert counts(run, "BODY-FOR-THE-COMMAND") == [0, 0, 1, 1, 1]
    assert counts(run, BODY) == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("agent", WRITERS)
def test_an_edit_reminds(agent, home, repo, store):
    # An event brings two memories at most, so the third waits for the edit.
    for name in ("second", "third"):
        warn(store, name, "src/ledger.py", f"{BODY} {name}")
    connect(agent, home, repo)
    path = repo / "src/ledger.py"
    run = getattr(drivers, agent)(home, repo, [read(agent, path), edit(agent, path, "100", "10")])
    assert path.read_text() == "CENTS = 10\n"
    assert counts(run, BODY) == [0, 2, 3]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_memory_about_an_error_arrives_when_the_error_does(agent, home, repo, store):
    errors = {"short": "ledger lock is held", "long": "quota shard went missing"}
    for name, error in errors.items():
        write_memory(store, name, f"On `{error}`, wait. BODY-FOR-{name}")
        write(repo / f"{name}.txt", f"UNSTORED: {error}\n")
    write(repo / "job.sh", "seq $1; cat $2 >&2; exit $3\n")
    # Copilot moves the long output to a file. Claude Code would drop the end of a much longer one.
    for number, arguments in enumerate(["1 short.txt 0", "1 short.txt 3", "5000 long.txt 3"]):
        write(repo / f"{number}.sh", f"sh job.sh {arguments} 2>&1\n")
    connect(agent, home, repo)
    calls = [shell(agent, f"sh {number}.sh") for number in range(3)]
    run = getattr(drivers, agent)(home, repo, calls)
    assert errors["short"] in run.results[0]
    assert counts(run, "BODY-FOR-short") == [0, 0, 1, 1]
    assert counts(run, "BODY-FOR-long") == [0, 0, 0, 1]
    for folder in (".local/state/lore", ".cache/lore"):
        stored = [path.read_bytes() for path in (home / folder).rglob("*") if path.is_file()]
        assert stored
        assert b"unstored" not in b"".join(stored).lower()


def test_copilot_is_reminded_by_a_patch_and_again_after_a_compaction(home, repo, tmp_path):
    # Only some models get the tool for patches.
    env = {"COPILOT_HOME": tmp_path / "moved", "COPILOT_MODEL": "gpt-5.4"}
    lore("connect", "copilot", env=env)
    patch = "*** Update File: src/ledger.py\n@@\n-CENTS = 100\n+CENTS = 10"
    calls = [("apply_patch", {"input": f"*** Begin Patch\n{patch}\n*** End Patch"})]
    assert counts(drivers.copilot(home, repo, calls, env), BODY) == [0, 1]
    resume = partial(drivers.copilot, home, repo, env=env, flags=["--continue"])
    run = resume(prompt="Look at src/ledger.py")
    assert (counts(run, BODY), counts(run, "[rounding]")) == ([1], [1])
    # The scripted model has no part in a compaction, which the driver reports as a fault.
    with suppress(RuntimeError):
        resume(prompt="/compact")
    assert counts(resume(), BODY) == [0]
    assert counts(resume(prompt="Look at src/ledger.py"), BODY) == [1]


def test_claude_code_shows_no_error_once_lore_is_gone(home, repo, tmp_path):
    connect("claude", home, repo)
    path = home / ".claude/settings.json"
    write(path, path.read_text().replace(str(BIN), str(tmp_path / "gone")))
    run = drivers.claude(home, repo, [read("claude", repo / "src/ledger.py")])
    events = [json.loads(line) for line in run.output.splitlines()]
    hooks = [event for event in events if event.get("subtype") == "hook_response"]
    assert [(hook["hook_event"], hook["outcome"], hook["output"]) for hook in hooks] == [
        ("SessionStart", "success", ""),
        ("UserPromptSubmit", "success", ""),
        ("PostToolUse", "success", ""),
    ]
