import json
import shutil

import pytest
from doctor_helpers import findings, indexed
from helpers import (
    git,
    lore,
    new_repository,
    snapshot,
    store_of,
    transcript,
    write,
)


@pytest.mark.parametrize("evidence", ["lore's record", "transcript"])
def test_a_renamed_repository_gets_its_memories_back(repo, store, tmp_path, monkeypatch, evidence):
    indexed(store, "a")
    if evidence == "lore's record":
        lore("memories")
    else:
        transcript(repo, "s1")
    before = snapshot(store, times=True)
    renamed = repo.rename(tmp_path / "gadget")
    monkeypatch.chdir(renamed)
    assert [file for file, _ in findings()] == [str(store)]
    assert f"lore adopt {store}" in lore("memories").stdout
    assert "Would copy 1 memory" in lore("adopt", repo, "--dry-run").stdout
    assert not store_of(renamed).exists()
    lore("adopt", repo)
    assert snapshot(store_of(renamed)) == snapshot(store)
    assert snapshot(store, times=True) == before
    lore("remember", "a", "-d", "edited since", "x")
    assert findings() == []


def test_second_stores_of_this_repository(repo, store, home, tmp_path):
    indexed(store, "a")
    lore("memories")
    indexed(store_of(repo / "sub"), "b")
    transcript(repo / "sub", "s1")
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    assert {file for file, _ in findings("orphaned")} == {str(store), str(store_of(repo / "sub"))}


def test_other_projects_stores_are_not_orphans(repo, store, tmp_path):
    indexed(store, "a")
    for other in (new_repository(tmp_path / "alive"), tmp_path / "deleted", tmp_path / "far/away"):
        indexed(store_of(other), "theirs")
        transcript(other, "s1")
    assert findings() == []
    assert findings(cwd=shutil.copytree(repo, tmp_path / "copies/widget")) == []


def test_deleted_neighbours_are_no_call_to_action(repo, tmp_path):
    for name in ("one", "two"):
        indexed(store_of(tmp_path / name), name)
        transcript(tmp_path / name, "s1")
    assert lore("doctor").stdout.count("may be this repository's") == 2
    assert findings(cwd=new_repository(tmp_path / "made-later")) == []


def test_a_removed_worktrees_own_store_is_an_orphan(repo, tmp_path):
    tree = tmp_path / "tree"
    git("worktree", "add", tree)
    lore("memories")
    indexed(store_of(tree), "a")
    git("worktree", "remove", tree)
    assert [file for file, _ in findings("orphaned")] == [str(store_of(tree))]
