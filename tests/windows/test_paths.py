"""Paths that Windows and the agents spell in several ways."""

import json

import pytest
from helpers import commit, note, write


@pytest.mark.parametrize(
    "spelling", [r"\\?\C:\src\My Widget", r"c:\SRC\my widget", "C:/src/My Widget"]
)
def test_each_spelling_finds_the_project_and_its_file(wine, repo, store, spelling):
    commit(repo, {"src/retry.py": "a = 1\n"})
    note(store, "retries", "Keep `src/retry.py` free of sleeps.")
    done = wine.lore("relevant", "--project", spelling, rf"{spelling}\src\retry.py")
    assert "retries" in done.stdout


def test_trust_is_found_under_a_key_with_slashes(wine, repo):
    note(wine.home / "elsewhere", "moved")
    setting = {"autoMemoryDirectory": "~/elsewhere"}
    write(repo / ".claude/settings.local.json", json.dumps(setting))
    assert wine.json("memories") == []
    trusted = {"projects": {"C:/src/My Widget": {"hasTrustDialogAccepted": True}}}
    write(wine.home / ".claude.json", json.dumps(trusted))
    assert [one["name"] for one in wine.json("memories")] == ["moved"]


def test_a_store_may_not_climb_out_of_the_home_folder(wine, store):
    note(store, "default")
    note(wine.drive / "src/x", "outside")
    setting = {"autoMemoryDirectory": "~/../../src/x"}
    write(wine.home / ".claude/settings.json", json.dumps(setting))
    assert [one["name"] for one in wine.json("memories")] == ["default"]
