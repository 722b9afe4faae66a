"""An agent that was started in a folder of repositories, and has gone into one."""

import json

import pytest
from agent_hook_helpers import pin, prompt, read, send, shell, shown
from helpers import git, lore, lore_json, new_repository, store_of


@pytest.fixture
def code(tmp_path):
    folder = tmp_path / "code"
    new_repository(folder / "api")
    pin(store_of(folder), "outer", "api/README.md")
    return folder


@pytest.fixture
def moved(code):
    return {"cwd": str(code / "api"), "env": {"CLAUDE_PROJECT_DIR": code}}


@pytest.mark.parametrize("agent", ["claude", "gemini", "qwen"])
def test_only_the_agents_own_variable_counts(code, agent):
    fields = {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
    fields |= {"cwd": str(code / "api"), "env": {f"{agent.upper()}_PROJECT_DIR": code}}
    assert shown(send("PostToolUse", "--for", agent, **fields)) == ["outer"]
    assert send("PostToolUse", "--for", "codex", **fields) == ""


def test_paths_start_at_the_current_folder(moved):
    assert shown(shell("cat README.md", **moved)) == ["outer"]
    assert shown(prompt("Mend README.md", session="two", **moved)) == ["outer"]
    assert read("api/README.md", session="three", **moved) == ""


def test_both_projects_remind_and_each_keeps_its_log(code, moved):
    pin(store_of(code / "api"), "inner", "README.md")
    assert sorted(shown(read("README.md", **moved))) == ["inner", "outer"]
    assert [one["name"] for one in lore_json("reminders", cwd=code)] == ["outer"]
    assert [one["name"] for one in lore_json("reminders", cwd=code / "api")] == ["inner"]
    lore("config", "set", "agents.remind", "false", cwd=code / "api")
    assert shown(read("README.md", session="two", **moved)) == ["outer"]


def test_a_memory_comes_once_even_if_the_repository_links_to_it(code, moved):
    pin(store_of(code), "outer", "**/README.md")
    lore("link", code, cwd=code / "api")
    assert shown(read("README.md", **moved)) == ["outer"]
    assert read("README.md", **moved) == ""
    assert shown(read("api/README.md", session="two", **moved | {"cwd": str(code)})) == ["outer"]
    assert read("README.md", session="two", **moved) == ""


def test_a_folder_that_is_gone(code, moved):
    path = code / "api/README.md"
    assert shown(read(path, **moved | {"cwd": str(code / "gone")})) == ["outer"]
    gone = {"CLAUDE_PROJECT_DIR": code / "gone"}
    assert shown(read(path, session="two", cwd=str(code), env=gone)) == ["outer"]


def test_a_worktree_is_the_same_project(repo, store, tmp_path):
    pin(store, "one", "README.md")
    git("worktree", "add", tmp_path / "tree")
    text = read("README.md", cwd=str(tmp_path / "tree"), env={"CLAUDE_PROJECT_DIR": repo})
    assert shown(text) == ["one"]


def test_the_index_after_compaction_is_that_of_the_start(code):
    event = json.dumps({"cwd": str(code / "api"), "source": "compact"})
    arguments = ["context", "--format", "hook", "--for", "gemini"]
    assert "[outer]" in lore(*arguments, stdin=event, env={"GEMINI_PROJECT_DIR": code}).stdout
