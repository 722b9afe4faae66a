import shutil
import time

import pytest
from helpers import (
    git,
    lore,
    lore_json,
    names,
    new_repository,
    snapshot,
    store_of,
    write,
    write_memory,
)
from history_helpers import age, events, history_file

from lore_hooks import recall
from lore_hooks.history import database, losses, recorder
from lore_hooks.memories import scanner
from lore_hooks.project import open_project
from lore_hooks.util import times
from lore_hooks.util.errors import LoreError

FIRST = ("added", "claude-code")


@pytest.fixture
def notes(store):
    for name in "abc":
        age(write_memory(store, name, f"Old {name}."), 10)
    age(write(store / "MEMORY.md", "- [A](a.md) — first\n"), 10)
    lore("memories")


def test_the_log(store, notes):
    assert events() == [FIRST]
    age(write_memory(store, "a", "New a."), 5)
    age(write_memory(store, "d"), 2)
    (store / "b.md").unlink()
    (store / "c.md").touch()
    assert events() == [("deleted", "b"), ("added", "d"), ("changed", "a"), FIRST]
    assert events("--since", "3 days") == [("deleted", "b"), ("added", "d")]
    assert events("b") == [("deleted", "b"), ("added", "b")]
    (newest,) = lore_json("log", "--limit", "1")
    assert list(newest) == ["time", "change", "id", "name", "description", "version"]
    assert f"deleted  {newest['version']}  claude-code:b  About b" in lore("log").stdout
    assert "Old b." in lore("show", "b", "--at", newest["version"]).stdout


def test_diff_and_old_versions(store, notes):
    assert lore("diff").stdout == "No change is recorded.\n"
    age(write_memory(store, "a", "Middle a."), 5)
    lore("memories")
    write_memory(store, "a", "New a.")
    write(store / "MEMORY.md", "- [A](a.md) — second\n")
    assert "\n-Middle a.\n+New a.\n" in lore("diff").stdout
    assert "\n-Old a.\n+New a.\n" in lore("diff", "a", "--since", "1 week").stdout
    assert "+- [A](a.md) — second" in lore("diff", "--since", "yesterday").stdout
    assert lore_json("show", "a", "--at", "yesterday")["content"] == "Middle a."
    assert lore_json("show", "a", "--at", "7 days ago")["content"] == "Old a."
    assert "that old" in lore("show", "a", "--at", "2001-01-01", status=1).stderr
    assert "neither a version" in lore("show", "a", "--at", "abcdef1", status=1).stderr


def test_times():
    assert times.parse_start("2026-03-01T10:00:00Z") == 1772359200
    assert 86_399 < times.parse_end("2026-03-01") - times.parse_start("2026-03-01") < 86_400
    assert times.parse_start("Yesterday") < times.parse_start("today") <= time.time()
    for words in ("", "soon", "3", "3 cats", "2026-13-01", "9" * 50 + " days"):
        with pytest.raises(LoreError, match="is not a time"):
            times.parse_start(words)


def test_a_store_that_is_not_looked_at_is_not_deleted(home, store, notes, tmp_path):
    lore("config", "set", "sources.off", "claude-code")
    assert events() == [FIRST]
    store.rename(tmp_path / "aside")
    assert events() == [FIRST]
    (tmp_path / "aside").rename(store)
    lore("config", "unset", "sources.off")
    assert events(env={"CLAUDE_CONFIG_DIR": tmp_path / "other"}) == [FIRST]
    shutil.rmtree(store)
    store.symlink_to(tmp_path / "unmounted/disk")
    assert events() == [FIRST]


def test_it_outlives_the_cache_a_fresh_clone_and_a_move(home, repo, store, notes, monkeypatch):
    before = snapshot(store)
    shutil.rmtree(repo / ".git")
    git("init")
    lore("memories")
    moved = repo.rename(repo.with_name("moved"))
    monkeypatch.chdir(moved)
    lore("memories")
    shutil.rmtree(home / ".cache")
    shutil.rmtree(home / ".claude")
    lore("restore", "--deleted")
    assert snapshot(store_of(moved)) == before


def test_only_this_projects_memories_of_a_common_store_are_kept(home, repo, tmp_path):
    folder = home / ".codex/memories/rollout_summaries"
    write(folder / "ours.md", f"cwd: {repo}\n\n# Ours\n")
    write(folder / "theirs.md", f"cwd: {new_repository(tmp_path / 'other')}\n\n# Theirs\n")
    assert [one["id"] for one in lore_json("log")] == ["codex:ours"]


def test_an_unchanged_read_leaves_the_history_closed(store, notes, monkeypatch):
    monkeypatch.setattr(scanner, "SETTLE_NANOSECONDS", 0)
    recall.refresh(open_project())
    calls = []
    monkeypatch.setattr(recorder, "record", lambda *arguments: calls.append(arguments))
    recall.refresh(open_project())
    assert calls == []
    write_memory(store, "a", "Changed, and longer.")
    recall.refresh(open_project())
    assert len(calls) == 1


def test_old_versions_expire_even_if_nothing_changes(store, notes, monkeypatch):
    monkeypatch.setattr(scanner, "SETTLE_NANOSECONDS", 0)
    write_memory(store, "a", "New a.")
    (store / "b.md").unlink()
    now = time.time()
    for days, kept in ((0, 2), (89, 2), (91, 2), (92, 1)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        recall.refresh(open_project())
        with database.read_only(open_project()) as db:
            ids = [row[0] for row in db.execute("SELECT id FROM versions")]
        assert ids.count("claude-code:a") == kept
    assert sorted(ids) == ["claude-code:MEMORY", "claude-code:a", "claude-code:c"]


def test_a_store_that_a_move_left_behind_is_still_watched(repo, store, notes, monkeypatch):
    monkeypatch.chdir(repo.rename(repo.with_name("moved")))
    recall.refresh(open_project())
    (store / "a.md").unlink()
    later = time.time() + recorder.UNSURVEYED_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    recall.refresh(open_project())
    assert losses.deleted_ids(open_project()) == ["claude-code:a"]


def test_turning_it_off(home, store):
    lore("config", "set", "history.days", "0")
    write_memory(store, "a")
    assert "history is off" in lore("log").stderr
    assert not (home / ".local/state/lore/history").exists()
    lore("config", "set", "history.days", "-1", status=2)


def test_a_damaged_history_is_set_aside(home, store, notes):
    path = history_file(home)
    assert [one.stat().st_mode & 0o777 for one in (path.parent, path)] == [0o700, 0o600]
    write(path, "rubbish" * 1000)
    assert "damaged, and is set aside" in lore("memories").stderr
    (aside,) = path.parent.glob("*.damaged-*")
    assert aside.read_text() == "rubbish" * 1000
    assert events() == [FIRST]
    assert str(aside) in lore("doctor", status=None).stdout


def test_a_history_that_cannot_be_written_fails_no_read(home, store):
    write(home / ".local/state/lore/history", "in the way")
    write_memory(store, "a")
    assert names() == ["a"]
    assert "history was not brought up to date" in lore("memories").stderr


def test_the_notice_comes_once_and_never_to_an_agent(home, store):
    assert lore("memories").stderr == ""
    write_memory(store, "a")
    done = lore("context")
    assert "history" not in done.stdout + done.stderr
    assert "lore config set --global history.days 0" in lore("memories").stderr
    assert lore("memories").stderr == ""
