"""Adding to a memory, changing one field, and forgetting several memories."""

import pytest
from doctor_helpers import indexed
from helpers import lore, lore_json, names, snapshot, write, write_memory
from terminal import lore_in_terminal


def test_appending(store):
    path = write(store / "a.md", b"\xef\xbb\xbf---\r\nname: a\r\n---\r\n\r\nCaf\xe9.\r\n\r\n")
    lore("remember", "a", "--append", stdin="- One\n")
    lore("remember", "a", "--append", "--", "- Two")
    assert path.read_bytes() == (
        b"\xef\xbb\xbf---\r\nname: a\r\n---\r\n\r\nCaf\xe9.\r\n\r\n- One\r\n- Two\r\n"
    )


def test_what_cannot_be_appended(store):
    write_memory(store, "a", "x" * 99_999)
    before = snapshot(store)
    assert "over 100,000" in lore("remember", "a", "--append", "More.", status=1).stderr
    assert "nothing to append" in lore("remember", "a", "-a", "-d", "d", status=1).stderr
    assert "needs -d" in lore("remember", "typo", "--append", "More.", status=2).stderr
    assert snapshot(store) == before


def test_updating_needs_no_description(store):
    write_memory(store, "a")
    lore("remember", "a", "New.")
    assert [(one["description"], one["content"]) for one in lore_json("memories")] == [
        ("About a", "New.")
    ]


@pytest.mark.parametrize("option", ["-d", "--type", "--path"])
def test_changing_a_field_does_not_wait_for_a_body(store, option):
    path = write_memory(store, "a")
    assert (
        "Ctrl-D"
        not in lore_in_terminal("remember", "a", option, "user", answers=[("", "\x04")]).text
    )
    assert "user" in path.read_text()
    assert path.read_text().endswith("A fact.\n")


def test_a_new_memory_asks_for_its_body(store):
    lore_in_terminal("remember", "a", "-d", "d", answers=[("Ctrl-D", "Typed.\n\x04")])
    assert lore_json("show", "a")["content"] == "Typed."


def test_an_unknown_type_warns(store, told):
    assert "'feedbak'" in lore("remember", "a", "-d", "d", "--type", "feedbak", "x").stderr
    assert lore("remember", "a", "--type", "feedback").stderr == ""


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_forgetting_several(repo, store, told, flags):
    indexed(store, "a", "See [[b]].")
    indexed(store, "b")
    indexed(store, "c", "See [[B|that]].")
    lore("config", "set", "trusted", "true")
    write_memory(repo / ".claude/agent-memory/helper", "foreign")
    before = snapshot(store)
    assert "no memory is named" in lore("forget", "a", "typo", *flags, status=1).stderr
    assert "another store" in lore("forget", "a", "foreign", *flags, status=1).stderr
    assert snapshot(store) == before
    done = lore("forget", "a", "b", "a.md", *flags)
    assert "lore: claude-code:b is still referenced by claude-code:c\n" in done.stderr
    assert done.stdout.count("claude-code:a") == 1
    assert names() == ["c", "foreign"]


def test_purging_a_memory_and_its_earlier_name(store):
    old = write_memory(store, "old")
    lore("memories")
    write(store / "new.md", old.read_bytes())
    lore("forget", "claude-code:old")
    assert "earlier name" in lore("forget", "new", "claude-code:old", "--purge").stdout
