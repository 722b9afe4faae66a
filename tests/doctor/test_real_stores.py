"""Stores as their owners keep them: with several indexes, retired memories and mistakes."""

import json
import os
import shlex

import pytest
from agents.sample_stores import ids
from doctor_helpers import findings, indexed
from helpers import commit, git, lore, snapshot, write, write_memory
from machines import Machine, bare

from lore_hooks.memories import scanner

KEY = "autoMemoryDirectory"
CONFLICT = "<<<<<<< HEAD\nPort 1\n=======\nPort 2\n>>>>>>> origin/main\n"


def test_memories_in_a_second_index_are_listed_and_worded_by_it(store):
    write(store / "MEMORY.md", "- [Databases](db/MEMORY.md)\n")
    write(store / "db/MEMORY.md", "- [A](a.md) — near\n- [B](../b.md) — above\n")
    write(store / "db/a.md", "A fact.")
    write_memory(store, "b")
    assert findings() == []
    assert "nothing that --fix can mend" in lore("doctor", "--fix", "--yes").stdout
    shown = lore("context").stdout
    assert "near" in shown
    assert "above" in shown


def test_a_second_index_is_mended_in_place_and_that_can_be_undone(store):
    write(store / "MEMORY.md", "- [Databases](db/MEMORY.md)\n")
    shared = "- [Lost](lost.md), [C](../c.md)\n"
    index = write(store / "db/MEMORY.md", "- [Gone](gone.md)\n- [B](my-b.md) — mine\n" + shared)
    write_memory(store, "my_b")
    write_memory(store, "c")
    before = snapshot(store)
    assert (str(index), "line 1: db/gone.md") in findings("invisible")
    shown = lore("doctor", "--fix", "--yes").stdout
    assert index.read_text() == "- [B](../my_b.md) — mine\n- Lost, [C](../c.md)\n"
    assert (store / "MEMORY.md").read_text() == "- [Databases](db/MEMORY.md)\n"
    for line in shown.splitlines():
        if line.startswith("  lore restore"):
            lore(*shlex.split(line)[1:])
    assert snapshot(store) == before


def test_an_unlisted_index_gets_one_line(store):
    write_memory(store, "a")
    write_memory(store, "topics", "- [A](a.md) — a fact")
    lore("doctor", "--fix", "--yes")
    assert (store / "MEMORY.md").read_text() == "- [topics](topics.md) — About topics\n"


@pytest.mark.parametrize(
    ("name", "codec"), [("a.md", "utf-8"), ("a.md", "utf-16"), ("MEMORY.md", "utf-8")]
)
def test_conflict_markers_are_reported_and_their_file_is_left_alone(name, codec, store):
    indexed(store, "a")
    text = f"- [a](a.md)\n- [gone](gone.md)\n{CONFLICT}".replace("\n", "\r\n")
    path = write(store / name, text.encode(codec))
    assert findings("conflict") == [(str(path), "line 3")]
    lore("doctor", "--fix", "--yes", status=1)
    assert path.read_bytes() == text.encode(codec)


def test_an_example_of_a_conflict_needs_no_action(store):
    indexed(store, "a", f"Title\n=======\n```\n{CONFLICT}```")
    assert "in a code block" in lore("doctor").stdout


def test_a_utf_16_memory_is_listed_once(store):
    indexed(store, "a")
    path = write(store / "a.md", (store / "a.md").read_text().encode("utf-16"))
    assert findings() == [(str(path), "it is not UTF-8")]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        *[({KEY: bad}, "not an absolute") for bad in ("m", "", "/", "~", "~/", "~/..", "$HOME/m")],
        ({KEY: 5}, "not a string"),
        ({"env": {KEY: "/notes"}}, "inside 'env'"),
        ({"auto_memory_directory": "/notes"}, "spelled"),
        ({KEY: "/notes", "model": 5}, "ignores the whole file"),
    ],
)
def test_an_ignored_directory_is_reported_once(values, reason, repo, home):
    write(home / ".claude/settings.json", json.dumps(values))
    ((_, detail),) = findings()
    assert reason in detail


def test_an_overridden_directory_needs_no_action_and_a_misplaced_one_does(repo, home, tmp_path):
    user = write(home / ".claude/settings.json", json.dumps({KEY: "~/mine"}))
    assert findings() == []
    managed = write(tmp_path / "managed/managed-settings.json", json.dumps({KEY: "~/ours"}))
    assert findings() == [(str(user), f"it is overridden by {KEY} in {managed}")]
    lore("doctor")
    write(home / ".claude.json", json.dumps({KEY: "~/mine"}))
    assert "it belongs in settings.json" in lore("doctor", status=1).stdout


@pytest.mark.parametrize(("saved", "expected"), [(-60, "src/new.py"), (60, "src/old.py")])
def test_a_path_is_rewritten_only_in_a_memory_older_than_the_move(saved, expected, repo, store):
    commit(repo, {"src/old.py": "moved\n"})
    git("mv", "src/old.py", "src/new.py")
    git("commit", "-m", "move", env={"GIT_COMMITTER_DATE": "1600000000 +0900"})
    commit(repo, {"later": ""})
    indexed(store, "a", "See src/old.py.")
    os.utime(store / "a.md", (1_600_000_000 + saved,) * 2)
    lore("doctor", "--fix", "--yes", status=int(saved > 0))
    assert expected in (store / "a.md").read_text()


@pytest.fixture
def serena(repo):
    lore("config", "set", "trusted", "true")
    for name in ("old/a", "old/b", "old/c", "older", "a" * 60 + "!"):
        write(repo / f".serena/memories/{name}.md", f"The fact {name}.")
    return repo / ".serena"


def test_serenas_patterns_come_from_three_files_and_delete_nothing(serena, home):
    assert len(ids()) == 5
    write(serena / "project.yml", "ignored_memory_patterns:\n# Why.\n- old/.*\n- old\n")
    write(home / ".serena/serena_config.yml", "ignored_memory_patterns: ['a+!']\n")
    assert ids() == ["serena:older"]
    assert findings() == []
    assert "deleted" not in lore("log").stdout
    write(serena / "project.local.yml", "ignored_memory_patterns: []\n")
    assert len(ids()) == 4


def test_a_pattern_with_an_accent_holds_in_an_ascii_locale(serena):
    write(serena / "memories/priv\u00e9.md", "The secret plan.")
    write(serena / "project.yml", "ignored_memory_patterns: [priv\u00e9]\n")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    listed = lore("memories", env=env).stdout
    assert ("The fact older." in listed, "The secret plan." in listed) == (True, False)


def test_a_slow_or_invalid_pattern_costs_only_a_warning(serena):
    write(serena / "project.yml", "ignored_memory_patterns: ['(a+)+b', '(', 'old.*']\n")
    done = lore("list")
    assert "'(a+)+b': it takes too long" in done.stderr
    assert "'(': it is not a valid" in done.stderr
    assert "old" not in done.stdout


def test_slow_patterns_are_given_up_on(serena):
    patterns = [f"(a+)+b{number}" for number in range(50)]
    write(serena / "project.yml", f"ignored_memory_patterns: {patterns}\n")
    assert lore("list").stderr.count("takes too long") == 2


@pytest.mark.parametrize("value", ["[", "old.*", "[[a]]"])
def test_a_malformed_list_of_patterns_is_reported(value, serena):
    write(serena / "project.yml", f"ignored_memory_patterns: {value}\n")
    assert "left out ignored_memory_patterns" in lore("list").stderr


def test_patterns_are_not_read_through_a_link_out_of_the_tree(serena, home):
    (serena / "project.yml").symlink_to(write(home / "x.yml", "ignored_memory_patterns: [.*]\n"))
    assert len(ids()) == 5


def test_a_sync_does_not_delete_a_file_that_became_skipped(repo, tmp_path, monkeypatch):
    remote = bare(tmp_path / "notes.git")
    machine = Machine(tmp_path / "one", repo, remote)
    write_memory(machine.store, "kept")
    write(machine.store / "#recycle/a.md", "A fact.")
    with monkeypatch.context() as patch:
        patch.setattr(scanner, "is_trash", lambda name: False)
        assert "#recycle/a.md" in machine.sync().sent
    assert machine.sync().sent == {}
    assert "#recycle/a.md" in machine.files()
    assert "deleted" not in machine.lore("log").stdout
