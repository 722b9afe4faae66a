"""The memories of a parent folder, and of Jujutsu's first workspace, are offered."""

import json
import shlex

import pytest
from helpers import lore, names, new_repository, store_of, write, write_memory


def follow_offer(output, folder):
    (command,) = [line.rpartition(": ")[2] for line in output.splitlines() if "lore link" in line]
    lore(*shlex.split(command)[1:], cwd=folder)


@pytest.mark.parametrize("command", ["hooks install", "hooks status", "setup --yes", "doctor"])
def test_jujutsu_is_said_to_run_no_hooks(repo, command):
    assert "Jujutsu" not in lore(*command.split()).stdout
    (repo / ".jj/repo").mkdir(parents=True)
    assert "Jujutsu (jj) runs no git hooks" in lore(*command.split()).stdout


@pytest.mark.parametrize("is_relative", [True, False])
def test_another_workspace_is_offered_the_memories(repo, store, tmp_path, is_relative):
    write_memory(store, "first")
    (repo / ".jj/repo").mkdir(parents=True)
    named = "../../widget/.jj/repo" if is_relative else f"{repo}/.jj/repo"
    write(tmp_path / "second/.jj/repo", named)
    below = write(tmp_path / "second/src/a.py", "").parent
    assert "Jujutsu" in lore("hooks", "install", cwd=below, status=1).stderr
    follow_offer(lore("list", cwd=below).stdout, below)
    assert names(cwd=below) == names(cwd=repo) == ["first"]


@pytest.mark.parametrize("named", ["", "\0", "../../widget", "../../widget/.jj/repo"])
def test_a_workspace_that_names_no_repository_is_offered_nothing(store, tmp_path, named):
    write_memory(store, "first")
    write(tmp_path / "second/.jj/repo", named)
    assert "lore link" not in lore("list", cwd=tmp_path / "second").stdout


@pytest.mark.parametrize("own", [[], ["own"]])
@pytest.mark.parametrize("path", ["code/api", "code/team/api"])
def test_a_parent_folders_memories_are_offered_until_linked(tmp_path, own, path):
    inner = new_repository(tmp_path / path)
    write_memory(store_of(tmp_path / "code"), "above")
    for name in own:
        write_memory(store_of(inner), name)
    done = lore("list", cwd=inner)
    follow_offer(done.stdout + done.stderr, inner)
    assert names(cwd=inner) == ["above", *own]
    assert "lore link" not in lore("list", cwd=inner).stderr


def test_codex_summaries_are_not_offered_because_a_link_does_not_read_them(home, tmp_path):
    inner = new_repository(tmp_path / "code/api")
    summary = f"thread_id: t\ncwd: {tmp_path / 'code'}\n\n# Task\nDone.\n"
    write(home / ".codex/memories_v2/rollout_summaries/task.md", summary)
    assert names(cwd=tmp_path / "code") == ["Task"]
    assert "a parent folder" not in lore("list", cwd=inner).stdout
    lore("link", tmp_path / "code", cwd=inner)
    assert names(cwd=inner) == []


def test_a_store_for_all_projects_is_no_parent_folders(home):
    inner = new_repository(home / "code/api")
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": f"{home}/all"}))
    write_memory(home / "all", "everywhere")
    assert names(cwd=inner) == ["everywhere"]
    assert "lore link" not in lore("list", cwd=inner).stderr


def test_the_home_folders_memories_call_for_no_action(home):
    inner = new_repository(home / "api")
    write_memory(store_of(home), "general")
    assert "a parent folder" in lore("doctor", cwd=inner).stdout
    write_memory(store_of(inner), "own")
    assert "lore link" not in lore("list", cwd=inner).stderr
