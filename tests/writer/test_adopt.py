import os

from doctor_helpers import findings, indexed
from helpers import (
    lore,
    lore_json,
    mirrors,
    names,
    new_repository,
    snapshot,
    store_of,
    write,
    write_memory,
)


def test_adopting_overwrites_nothing_and_merges_the_index(store, tmp_path):
    old = tmp_path / "old"
    for folder, body in ((store, "Ours."), (old, "Theirs.")):
        indexed(folder, "same")
        indexed(folder, "clash", body)
    write_memory(old, "unlisted")
    write(old / "MEMORY.md", (old / "MEMORY.md").read_text() + "## Never\n- A fact of its own.\n")
    for _ in range(2):
        lore("adopt", old)
        assert [one["content"] for one in lore_json("memories")][:2] == ["Ours.", "Theirs."]
        assert (store / "MEMORY.md").read_text().splitlines()[2:] == [
            "- [clash](clash-adopted.md) — the hook",
            "## Never",
            "- A fact of its own.",
            "- [unlisted](unlisted.md) — About unlisted",
        ]


def test_adopt_refuses_what_is_no_other_store(repo, store, tmp_path):
    indexed(store, "a")
    assert "current store" in lore("adopt", store, status=1).stderr
    for path in (
        tmp_path / "nowhere",
        new_repository(tmp_path / "other"),
        write_memory(tmp_path / "docs", "x").parent,
    ):
        assert "not a memory folder" in lore("adopt", path, status=1).stderr
    assert names() == ["a"]


def test_adopting_twice_and_moving_twice(repo, store, tmp_path, monkeypatch):
    indexed(store, "a")
    indexed(store, "b")
    write(store / "MEMORY.md", "# Title\n\n" + (store / "MEMORY.md").read_text() + "A fact.\n")
    lore("memories")
    second = repo.rename(tmp_path / "second")
    monkeypatch.chdir(second)
    lore("adopt", repo)
    assert (snapshot(store_of(second)), findings()) == (snapshot(store), [])
    lore("forget", "b")
    write_memory(store, "c")
    lore("adopt", repo)
    assert names() == ["a", "c", "MEMORY"]
    monkeypatch.chdir(second.rename(tmp_path / "third"))
    assert [file for file, _ in findings()] == [str(store_of(second))]
    lore("memories")
    assert mirrors() == []


def test_adopted_memories_keep_their_dates(store, tmp_path):
    indexed(tmp_path / "old", "a")
    os.utime(tmp_path / "old/a.md", (1_700_000_000, 1_700_000_000))
    lore("adopt", tmp_path / "old")
    assert lore_json("show", "a")["updated_at"] == "2023-11-14T22:13:20Z"
