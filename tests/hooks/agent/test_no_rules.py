"""Without rules the guard loads no more than an idle hook, yet sees a new rule at the next call."""

import json
import re
import time

import pytest
from agent_hook_helpers import before, refused_command
from helpers import git, lore, new_repository, slug, store_of, write, write_memory
from rule_helpers import write_rules

from lore_hooks.hooks.agent import guard, no_rules

PUSH = {"command": "git push"}


def loaded(tool="Bash", arguments=PUSH):
    done = before(tool, arguments, env={"PYTHONVERBOSE": 1})
    return set(re.findall(r"(?m)^import '([\w.]+)'", done.stderr))


def remember(folder):
    """Record that there are no rules, as the guard does once the files have settled."""
    assert refused_command("git push") == ""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(no_rules, "SETTLE_NANOSECONDS", -(10**9))
        guard.run("claude", str(folder), {})
    assert no_rules.is_known("claude", str(folder))
    # Some file systems give the same time to changes in one tick of the clock.
    time.sleep(0.02)


def test_it_loads_only_what_an_idle_hook_loads(store):
    write_memory(store, "plain")
    assert "lore_hooks.project" in loaded()
    time.sleep(no_rules.SETTLE_NANOSECONDS / 10**9 + 0.1)
    loaded()
    idle = loaded("WebSearch")
    assert not idle & {"lore_hooks.project", "typing", "pathlib", "hashlib"}
    assert loaded() == idle
    assert "lore_hooks.project" not in loaded("Write", {"path": "a", "content": "x" * 300_000})


@pytest.mark.parametrize(
    "folder",
    [
        "{store}",
        "{store}/empty/below",
        "{repo}/.claude/agent-memory/reviewer",
        "{repo}/.serena/memories",
        "{repo}/.qwen/team-memory",
        "{home}/.qwen/projects/{slug}/memory",
        "{home}/.gemini/tmp/widget/memory",
        "{home}/.config/Code/User/workspaceStorage/1/GitHub.copilot-chat/memory-tool/memories/repo",
    ],
)
def test_the_first_memory_of_a_store(folder, repo, store, home):
    lore("config", "set", "trusted", "true")
    write(home / ".gemini/tmp/widget/.project_root", str(repo))
    workspace = home / ".config/Code/User/workspaceStorage/1/workspace.json"
    write(workspace, json.dumps({"folder": repo.as_uri()}))
    if "empty" in folder:
        (store / "empty").mkdir(parents=True)
    remember(repo)
    path = folder.format(store=store, repo=repo, home=home, slug=slug(repo))
    write_rules(home / path, "ask", PUSH)
    assert refused_command("git push")


@pytest.mark.parametrize("cause", ["edit", "cues", "enforce", "unmute", "link", "moved store"])
def test_every_other_way_to_get_a_rule(cause, repo, store, home, tmp_path):
    write_memory(store, "plain")
    write_rules(store, "muted", PUSH)
    write_rules(tmp_path / "elsewhere", "ask", PUSH)
    lore("mute", "muted")
    remember(repo)
    if cause == "edit":
        write_rules(store, "plain", PUSH)
    elif cause == "cues":
        row = {"name": "plain", "scope": "specific", "paths": [], "words": [], "tasks": []}
        lore("cues", "import", "-", stdin=json.dumps(row | {"rules": [PUSH]}))
    elif cause == "enforce":
        lore("enforce", "muted", "--yes")
    elif cause == "unmute":
        lore("mute", "muted", "--undo")
    elif cause == "link":
        lore("link", tmp_path / "elsewhere")
    else:
        moved = {"autoMemoryDirectory": str(tmp_path / "elsewhere")}
        write(home / ".claude/settings.json", json.dumps(moved))
    assert refused_command("git push")


def test_a_new_store_in_a_linked_project(repo, home, tmp_path):
    other = new_repository(tmp_path / "other")
    write_memory(store_of(other), "plain")
    lore("link", other)
    remember(repo)
    write_rules(home / ".qwen/projects" / slug(other) / "memory", "ask", PUSH)
    assert refused_command("git push")


def test_another_environment(repo, tmp_path):
    write_rules(tmp_path / "config/projects" / slug(repo) / "memory", "ask", PUSH)
    remember(repo)
    assert refused_command("git push", env={"CLAUDE_CONFIG_DIR": tmp_path / "config"})


def test_a_folder_that_becomes_part_of_a_repository(tmp_path, monkeypatch):
    folder = tmp_path / "outer/inner"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    write_rules(store_of(folder.parent), "ask", PUSH)
    remember(folder)
    git("init", folder.parent)
    assert refused_command("git push")


def test_nothing_is_recorded_while_a_file_is_fresh(tmp_path):
    read_at_ns = time.time_ns()
    sources = no_rules.Sources([], [], [str(write(tmp_path / "store/a.md", "x").parent)])
    assert no_rules.make_record("/", sources, read_at_ns) is None
    assert no_rules.make_record("/", sources, time.time_ns() + 10**10)


def test_a_record_expires_and_a_damaged_one_is_ignored(repo, home):
    remember(repo)
    (path,) = home.glob(".cache/lore/no-rules/*")
    record = json.loads(path.read_text())
    old = record | {"time": record["time"] - no_rules.TTL_SECONDS}
    for content in (old, record | {"version": 2}, record | {"sources": [3, 3, 3]}, [], {}):
        write(path, json.dumps(content))
        assert not no_rules.is_known("claude", str(repo))


def test_a_record_names_no_memory_and_is_purged(repo, store, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_memory(store, "private-name")
    remember(repo)
    (path,) = tmp_path.glob("cache/lore/no-rules/*")
    assert "private-name" not in path.read_text()
    lore("uninstall", "--purge", "--yes")
    assert not (tmp_path / "cache/lore").exists()
