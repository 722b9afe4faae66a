import json
import shutil
import time

import pytest
from cue_helpers import cue_file, imported, listed, row
from helpers import TOKEN, call, lore, lore_json, names, refusal, server, write_memory

from lore_hooks.state import cues, marks

ID = "0123456789abcdef"
SOME = cues.Cues("specific", ["src/*"], ["needle"], [], "digest")


def test_cues_are_private_and_outlive_the_cache_and_a_move(home, repo, store, monkeypatch):
    write_memory(store, "a")
    imported(row("a"))
    path = cue_file(home)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    shutil.rmtree(home / ".cache")
    monkeypatch.chdir(repo.rename(repo.with_name("gadget")))
    lore("adopt", store)
    assert listed()["a"]["status"] == "current"


def test_cues_wait_90_days_for_a_deleted_memory(home, monkeypatch):
    cues.track_deletions(ID, ["a"], [])
    assert not (home / ".local").exists()
    cues.put(ID, {"a": SOME, "b": SOME, "unseen": SOME})
    cues.track_deletions(ID, ["a", "b"], [])
    assert list(cues.read(ID)) == ["unseen"]
    later = time.time() + cues.KEEP_SECONDS + 5
    for moment in (later, later + 86_400):
        monkeypatch.setattr(time, "time", lambda moment=moment: moment)
        cues.track_deletions(ID, [], ["a"])
    cues.track_deletions(ID, [], ["b"])
    assert cues.read(ID) == {"a": SOME, "unseen": SOME}


def test_erasing_takes_the_mute_too():
    cues.put(ID, {"a": SOME, "b": SOME})
    marks.mute(ID, "a")
    cues.erase(ID, "a")
    assert (list(cues.read(ID)), marks.muted_ids(ID)) == (["b"], set())


def test_a_file_that_is_not_understood_is_never_written_over(home, store):
    write_memory(store, "a")
    imported(row("a"))
    path = cue_file(home)
    later = json.dumps({"version": 2, "notes": {}})
    path.write_text(later)
    assert "later version" in imported(row("a"), status=1).stderr
    assert "Sending" not in lore("cues", "write", "--", "cat", status=1).stderr
    assert path.read_text() == later
    path.write_text("{broken")
    assert "damaged" in lore("cues").stderr
    imported(row("a"))
    assert [one.read_text() for one in path.parent.glob("*.damaged-*")] == ["{broken"]
    entry = SOME._asdict() | {"words": [3]}
    path.write_text(json.dumps({"version": 1, "notes": {"claude-code:a": entry, "b": 3}}))
    assert listed() == {}


def test_mute(store):
    write_memory(store, "a")
    assert lore("mute").stdout == "No memory is muted.\n"
    lore("mute", "a")
    assert (lore("mute").stdout, names()) == ("claude-code:a\n", ["a"])
    assert "Unmuted" in lore("mute", "a", "--undo").stdout
    assert "not muted" in lore("mute", "a", "--undo").stdout
    lore("mute", "--undo", status=2)
    lore("mute", "unknown", status=1)


def test_the_doctor_counts_cues(store):
    for name in "abc":
        lore("remember", name, "-d", "A memory", "Text.")
    imported(row("a") + row("b"))
    write_memory(store, "b", "Changed.")
    line = (
        "Cues    2 of 3 memories (1 outdated); write the rest with `lore cues write -- claude -p`"
    )
    assert line in lore("doctor").stdout.splitlines()
    assert lore_json("doctor")["cues"]["with_cues"] == 2


@pytest.mark.anyio
async def test_memory_write_takes_cues_and_then_never_deletes(store):
    async with server("--allow-write") as client:
        await call(client, "memory_write", name="a", body="Text.", paths=["src/a*"], words=None)
        for body in ({}, {"body": None}, {"body": ""}):
            result = await call(client, "memory_write", name="a", words=["needle", "e"], **body)
            assert "nearly every change" in result["warnings"][0]
        for useless in ([], ["*"]):
            said = await refusal(client, "memory_write", name="a", body="", paths=useless)
            assert "nothing to save" in said
        found = listed()["a"]
        assert found["paths"] + found["words"] == ["src/a*", "needle"]
        assert found["status"] == "current"
        await call(client, "memory_write", name="a", body="Other text.")
        assert listed()["a"] == found | {"status": "outdated"}
        write_memory(store, f"key-{TOKEN}")
        masked = (await call(client, "lore_get_memories"))["memories"][1]["id"]
        result = await call(client, "memory_write", name=masked, body="New.", words=["needle"])
        assert TOKEN not in str(result)
        assert listed()[f"key-{TOKEN}"]["status"] == "current"
