import json
import os
import shutil

import pytest
from agents.sample_stores import codex, gemini
from helpers import (
    git,
    lore,
    lore_json,
    mirrors,
    names,
    new_repository,
    snapshot,
    store_of,
    transcript,
    write,
    write_memory,
)

from lore_hooks import recall
from lore_hooks.mirror import database
from lore_hooks.project import open_project
from lore_hooks.recall import all_projects


@pytest.fixture
def other(tmp_path):
    return new_repository(tmp_path / "other")


def counts():
    return {one["project_path"]: (one["memories"], one["exists"]) for one in lore_json("projects")}


def is_cached(word):
    return any(word.encode() in path.read_bytes() for path in mirrors())


def test_each_way_to_a_folder(repo, home, other, tmp_path):
    expired, listed, lost = (tmp_path / name for name in ("ex.pired", "lis.ted", "lo.st"))
    for folder in (other, expired, listed, lost):
        write_memory(store_of(folder), "a")
    transcript(expired, "s")
    write(home / ".claude.json", json.dumps({"projects": {str(listed): {}}}))
    assert counts() == {
        str(other): (1, True),
        str(expired): (1, False),
        str(listed): (1, False),
        str(store_of(lost)): (1, True),
    }


def test_worktrees_and_subfolders_count_towards_their_repository(repo, home, other, tmp_path):
    git("worktree", "add", tmp_path / "tree", cwd=other)
    (other / "src").mkdir()
    codex(home, "task", tmp_path / "tree")
    gemini(home, "src", other / "src")
    write_memory(store_of(other / "src"), "a")
    (found,) = lore_json("projects")
    assert (found["project_path"], found["memories"]) == (str(other), 3)
    assert found["sources"] == ["claude-code", "codex", "gemini-cli"]
    assert f"claude-code,codex,gemini-cli  {other}" in lore("projects").stdout


def test_the_same_memory_in_two_projects(repo, store, other):
    write_memory(store, "a", "Mind the zebra.")
    write_memory(store_of(other), "a", "Mind the zebra.")
    before = snapshot(other)
    hits = lore_json("search", "--all", "zebra")
    assert {hit["project_path"] for hit in hits} == {str(repo), str(other)}
    assert hits[0]["score"] == hits[1]["score"]
    assert f"in {other}" in lore("search", "--all", "zebra").stdout
    assert lore("list", "--all").stdout.count("Memories for") == 2
    assert snapshot(other) == before


def test_each_project_keeps_its_own_settings(repo, store, home, other):
    write_memory(store, "ours")
    write_memory(store_of(other), "theirs")
    write_memory(other / ".claude/agent-memory/x", "cloned")
    codex(home, "task", other)
    lore("config", "set", "sources.off", "claude-code")
    assert names("memories", "--all") == ["Task task", "theirs"]
    write(other / ".git/lore/config.toml", 'trusted = true\nsources.off = ["codex"]')
    assert names("memories", "--all") == ["cloned", "theirs"]
    write(other / ".git/lore/config.toml", "broken")
    assert f"left out {other}" in lore("list", "--all").stderr


@pytest.mark.parametrize("how", ["deleted", "rewritten", "store deleted"])
def test_a_read_of_one_project_erases_what_it_lost(repo, store, home, other, how):
    write_memory(store_of(other), "stays")
    path = gemini(home, "widget", repo, "# Animals\n\nMind the quagga.")
    lore("list", "--all")
    assert is_cached("quagga")
    os.unlink(path)
    if how == "rewritten":
        write(path, "# Animals\n\nNone.")
    if how == "store deleted":
        shutil.rmtree(path.parent)
    lore("list")
    assert not is_cached("quagga")
    assert "stays" in names("memories", "--all")


@pytest.mark.parametrize("how", ["deleted", "rewritten", "own mirror lost", "never read alone"])
def test_a_project_that_was_read_before_discards_what_it_lost(store, how):
    write_memory(store, "stays")
    path = write_memory(store, "a", "Mind the quagga.")
    lore("list")
    if how == "never read alone":
        path = write_memory(store, "b", "Mind the okapi.")
    lore("list", "--all")
    word = "okapi" if how == "never read alone" else "quagga"
    assert word.encode() in database.combined_path().read_bytes()
    path.unlink()
    if how == "rewritten":
        write_memory(store, "a", "None.")
    if how == "own mirror lost":
        database.path_for(open_project()).unlink()
    lore("list")
    assert not is_cached(word)


@pytest.mark.parametrize("has_memories", [True, False])
def test_a_read_that_finds_nothing_lost_leaves_the_mirror_alone(store, other, has_memories):
    write_memory(store_of(other), "stays")
    if has_memories:
        write_memory(store, "a")
    lore("list")
    lore("list", "--all")
    before = database.combined_path().read_bytes()
    lore("list")
    assert database.combined_path().read_bytes() == before


def test_a_read_only_project_discards_nothing(store):
    path = write_memory(store, "a")
    write_memory(store, "b")
    lore("list", "--all")
    path.unlink()
    recall.refresh(open_project(read_only=True))
    assert database.combined_path().exists()


def test_purging(repo, store, other):
    write_memory(store, "a", "Mind the quagga.")
    write_memory(store_of(other), "stays")
    lore("list", "--all")
    lore("forget", "--purge", "a")
    assert not is_cached("quagga")
    assert names("memories", "--all") == ["stays"]


def test_purging_a_memory_of_a_store_that_is_no_longer_in_use(repo, store, home):
    path = write_memory(store, "a", "Mind the quagga.")
    lore("list")
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": str(home / "new")}))
    assert names("memories", "--all") == ["a"]
    path.unlink()
    lore("forget", "--purge", "a")
    assert not is_cached("quagga")


def test_roots_need_no_mirror(repo, other):
    write_memory(store_of(other), "a")
    assert all_projects.roots(open_project()) == [str(other), str(repo)]
    assert mirrors() == []
