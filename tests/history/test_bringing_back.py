import json
import re
import shlex
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest
from agent_hook_helpers import read
from helpers import (
    BIN,
    call,
    git,
    lore,
    lore_json,
    names,
    run,
    server,
    snapshot,
    write,
    write_memory,
)
from history_helpers import age, events, history_file

NAMES = [f"note{number}" for number in range(7)]
INDEX = "# Notes\r\n" + "".join(f"- [{name}]({name}.md) — my words\r\n" for name in NAMES)


@pytest.fixture
def notes(store):
    for name in NAMES:
        age(write_memory(store, name, f"Old {name}."), 10)
    write(store / "MEMORY.md", INDEX)
    lore("memories")


def switch(branch):
    git("switch", "-C", branch)
    return run(BIN / "lore-post-checkout", "a", "b", "1").stderr


@pytest.mark.parametrize("rewritten", [b"Rewritten.", b"", b"\0\xff junk"])
def test_a_rewrite_is_undone_and_so_is_the_undoing(store, notes, rewritten):
    before = snapshot(store)
    write(store / "note1.md", rewritten)
    write(store / "MEMORY.md", INDEX.replace("note1.md) — my", "note1.md) — its"))
    assert lore("restore", "note1").stdout.endswith("back: lore restore note1\n")
    assert snapshot(store) == before
    lore("restore", "note1")
    assert (store / "note1.md").read_bytes() == rewritten


def test_only_the_bytes_differ(store):
    old = write(store / "a.md", "\ufeffA fact.\r\n").read_bytes()
    lore("memories")
    write(store / "a.md", "A fact.\n")
    lore("restore", "a")
    assert (store / "a.md").read_bytes() == old


def test_a_version_by_digest_or_time(store, notes):
    assert "no earlier text" in lore("restore", "note1", status=1).stderr
    for body in ("Second.", "Third."):
        lore("remember", "note1", "-d", "About note1", body)
    second = lore_json("log", "note1")[1]["version"]
    lore("restore", "note1", "--at", "3 days")
    assert "Old note1." in (store / "note1.md").read_text()
    lore("restore", "note1", "--at", second)
    assert "Second." in (store / "note1.md").read_text()


def test_a_wiped_store_comes_back_without_what_was_forgotten(home, store, notes):
    lore("forget", "note0")
    (store / "note1.md").chmod(0o600)
    write_memory(store, "note1", "Private.")
    write_memory(store, "sub/unlisted")
    lore("memories")
    before = snapshot(store)
    modified = (store / "note2.md").stat().st_mtime
    shutil.rmtree(home / ".claude")
    assert lore("restore", "--deleted", "--dry-run").stdout.count("Would restore") == 8
    assert not store.exists()
    assert "Nothing has" in lore("restore", "--deleted", "--since", "2999-01-01").stdout
    lore("restore", "--deleted")
    assert snapshot(store) == before
    assert (store / "note1.md").stat().st_mode & 0o777 == 0o600
    assert (store / "note2.md").stat().st_mtime == pytest.approx(modified, abs=0.01)


def test_lines_return_to_an_index_that_has_moved_on(store, notes):
    for name in ("note2", "note3"):
        (store / f"{name}.md").unlink()
    (store / "note4.md").rename(store / "renamed.md")
    kept = [line for line in INDEX.splitlines(True) if "note2" not in line and "note3" not in line]
    write(store / "MEMORY.md", "".join(kept) + "- [New](new.md)\r\n")
    lore("restore", "--deleted")
    assert (store / "MEMORY.md").read_bytes().decode() == INDEX + "- [New](new.md)\r\n"
    assert not (store / "note4.md").exists()


def test_forgetting_the_last_memory_leaves_nothing_to_restore(store):
    lore("remember", "only", "-d", "Alone", "A fact.")
    lore("forget", "only")
    assert "Nothing has vanished" in lore("restore", "--deleted").stdout
    assert "lost" not in lore("doctor").stdout


@pytest.mark.anyio
async def test_what_an_agent_deletes_through_lore_has_vanished(store, notes):
    async with server("--allow-write") as client:
        result = await call(client, "memory_write", name="note1", body="")
    assert result["undo"] == "lore restore note1"
    assert "claude-code:note1" in lore("restore", "--deleted").stdout


def test_the_hint_works_from_another_folder(repo, store, notes, tmp_path):
    hint = lore("forget", "note1", "-p", repo, cwd=tmp_path).stdout.rpartition("back: ")[2]
    run(*shlex.split(hint), cwd=tmp_path)
    assert "note1" in names()


def test_another_agents_memory_is_copied(repo, store):
    theirs = repo / ".claude/agent-memory-local/helper"
    lore("config", "set", "trusted", "true")
    data = write_memory(theirs, "tip", "Theirs.").read_bytes()
    write_memory(store, "claude-code-tip", "Ours.")
    lore("memories")
    (theirs / "tip.md").unlink()
    assert "Copied claude-code@" in lore("restore", "--deleted").stdout
    assert (store / "claude-code-tip-2.md").read_bytes() == data
    assert "(claude-code-tip-2.md)" in (store / "MEMORY.md").read_text()
    assert snapshot(theirs) == {}
    (store / "claude-code-tip-2.md").write_text("Edited.")
    assert "Nothing has vanished" in lore("restore", "--deleted").stdout


def test_no_history_writes_outside_the_store(home, store, notes):
    (store / "note1.md").unlink()
    lore("memories")
    with closing(sqlite3.connect(history_file(home))) as db, db:
        db.execute("UPDATE versions SET file_name = ?", [b"../escaped.md"])
    assert "outside the store" in lore("restore", "note1", status=1).stderr


def test_the_summary_counts_deletions_and_tells_of_a_loss_once(store, notes):
    switch("one")
    (store / "note0.md").unlink()
    said = switch("two")
    assert said == "lore: 6 memories for widget, 1 deleted since your last switch\n"
    for name in NAMES[1:5]:
        (store / f"{name}.md").unlink()
    said = switch("three")
    assert "4 deleted" in said
    assert "lore: the claude-code store lost 5 memories. To bring them back:" in said
    assert "lost" not in switch("four")
    run(*shlex.split(said.splitlines()[-1]))
    assert names() == NAMES


def test_a_store_that_is_switched_off_counts_no_deletions(notes):
    switch("one")
    lore("config", "set", "sources.off", "claude-code")
    assert switch("two") == ""


def test_the_doctor_and_the_commit_hook_tell_of_a_wipe(home, repo, notes):
    shutil.rmtree(home / ".claude")
    before = snapshot(home)
    said = lore("doctor", status=1).stdout
    assert "lost 7 memories, and is empty" in said
    assert snapshot(home) == before
    message = write(repo / ".git/COMMIT_EDITMSG", "x")
    assert "lost 7 memories" in run(BIN / "lore-prepare-commit-msg", message, "message").stderr
    run(*shlex.split(re.search("`(lore restore .*?)`", said)[1]))
    assert "lost" not in lore("doctor").stdout


def every_byte(*folders):
    """Of all files, and of all that is compressed in a history."""
    found = b""
    for folder in folders:
        for path in folder.rglob("*"):
            if path.is_file():
                found += path.read_bytes()
            if path.name == "versions.sqlite3":
                with closing(sqlite3.connect(path)) as db:
                    rows = db.execute("SELECT data FROM versions WHERE data IS NOT NULL")
                    found += b"".join(zlib.decompress(data) for (data,) in rows)
    return found.lower()


@pytest.mark.parametrize("deleted_by", [None, "agent", "user"])
def test_purging_leaves_no_bytes(home, repo, store, notes, deleted_by):
    lore("remember", "zebra", "-d", "Zebra one", "Zebra body", "--path", "zebra.py")
    lore("config", "set", "history.days", "0")
    lore("remember", "zebra", "-d", "Zebra two", "Zebra two")
    lore("remember", "note1", "-d", "About note1", "Its copy has the index beside it.")
    lore("config", "unset", "history.days")
    lore("remember", "zebra", "-d", "Zebra three", "Zebra three")
    cues = {"name": "zebra", "scope": "specific", "paths": [], "words": ["zebracue"], "tasks": []}
    lore("cues", "import", "-", stdin=json.dumps(cues))
    assert read("zebra.py")
    shutil.rmtree(home / ".local/state/lore/conversations")
    with closing(sqlite3.connect(history_file(home))) as db:
        packed = [row[0] for row in db.execute("SELECT data FROM versions WHERE name = 'zebra'")]
    if deleted_by == "agent":
        (store / "zebra.md").unlink()
    if deleted_by == "user":
        lore("forget", "zebra")
    lore("forget", "zebra", "--purge")
    assert b"zebra" not in every_byte(home, repo)
    assert not any(data in history_file(home).read_bytes() for data in packed)
    assert (store / "MEMORY.md").read_bytes().decode() == INDEX
    assert events("note1") == [("changed", "note1"), ("added", "note1")]
    assert "no memory is named" in lore("restore", "zebra", status=1).stderr


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_a_name_that_is_anothers_file_leaves_its_line_alone(store, notes, flags):
    write(store / "old.md", "---\nname: note1\n---\nOld.\n")
    lore("forget", "claude-code:old", *flags)
    assert (store / "MEMORY.md").read_bytes().decode() == INDEX


def test_a_renamed_memory_is_no_loss_and_is_purged_under_both_names(home, store, notes):
    for name in NAMES:
        (store / f"{name}.md").rename(store / f"new-{name}.md")
    assert "lost" not in lore("doctor", status=None).stdout
    lore("memories")
    write_memory(store, "new-note2", "Edited.")
    assert "Nothing has vanished" in lore("restore", "--deleted").stdout
    shutil.copy(store / "new-note1.md", store / "twin.md")
    assert "claude-code:twin has or had" in lore("forget", "new-note1", "--purge").stderr
    lore("forget", "twin", "--purge")
    assert b"old note1" not in every_byte(home)


def test_a_purge_names_the_file_that_a_move_left_behind(repo, store, notes, monkeypatch):
    monkeypatch.chdir(repo.rename(repo.with_name("moved")))
    assert f"{store}/note1.md is still there" in lore("forget", "note1", "--purge").stderr


def test_purging_the_old_indexes(home, store, notes):
    write(store / "MEMORY.md", INDEX + "The password is zebra.\n")
    lore("memories")
    write(store / "MEMORY.md", INDEX)
    lore("forget", "MEMORY", "--purge")
    assert b"zebra" not in every_byte(home)
    assert (store / "MEMORY.md").read_bytes().decode() == INDEX


def test_a_file_that_was_written_anew_after_a_wipe_is_named(store, notes):
    shutil.rmtree(store)
    lore("memories")
    write(store / "MEMORY.md", "Fresh.\n")
    hint = lore("restore", "--deleted").stderr.rpartition("back: ")[2]
    run(*shlex.split(hint))
    assert (store / "MEMORY.md").read_bytes().decode() == INDEX
    assert lore("restore", "--deleted").stderr == ""


def test_a_change_that_was_not_recorded_can_be_undone(store, notes):
    lore("config", "set", "history.days", "0")
    write(store / "note1.md", "Unrecorded.")
    hint = lore("restore", "note1").stdout.rpartition("back: ")[2]
    assert "Old note1." in (store / "note1.md").read_text()
    run(*shlex.split(hint))
    assert "Unrecorded." in (store / "note1.md").read_text()
