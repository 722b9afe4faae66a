"""Nothing is lost when an agent or another lore writes at the same time."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    lore,
    names,
    note,
    write,
)

from lore_hooks.agents import shared
from lore_hooks.project import open_project
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import index, undo
from lore_hooks.writer import write as writer


def test_twenty_writers_lose_nothing(store):
    wanted = [f"n{number:02}" for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda name: lore("remember", name, "-d", "d", "x"), wanted))
    assert names() == wanted
    assert len((store / "MEMORY.md").read_text().splitlines()) == 20
    assert len(list(store.iterdir())) == 21


def test_an_edit_by_claude_code_in_mid_write_survives(store):
    path = write(store / "MEMORY.md", "first\n")

    def change(lines):
        if "theirs" not in lines:
            write(path, "first\ntheirs\n")
        return [*lines, "ours"]

    index.edit(shared.writable_store(open_project()), change)
    assert path.read_text() == "first\ntheirs\nours\n"


def test_a_note_that_changes_in_mid_write_is_not_overwritten(store, monkeypatch):
    path = note(store, "fact", "Old")
    monkeypatch.setattr(undo, "keep", lambda *_: note(store, "fact", "Theirs"))
    with pytest.raises(LoreError, match="changed meanwhile"):
        writer.save(open_project(), "fact", None, None, "Ours")
    assert "Theirs" in path.read_text()


def test_a_new_pointer_is_appended_to_the_file_that_an_agent_has_open(store):
    path = write(store / "MEMORY.md", "first\n")
    with path.open("a") as agent:
        lore("remember", "a", "-d", "d", "x")
        agent.write("theirs\n")
    assert path.read_text() == "first\n- [a](a.md) — d\ntheirs\n"


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_line_appended_as_the_index_is_replaced_survives(store, monkeypatch, moment):
    path = write(store / "MEMORY.md", "first\nold\n")
    move = files._move

    def racing(*arguments):
        with path.open("a", buffering=1) as agent:
            if moment == "before":
                agent.write("theirs\n")
            move(*arguments)
            if moment == "after":
                agent.write("theirs\n")

    monkeypatch.setattr(files, "_move", racing)
    index.edit(shared.writable_store(open_project()), lambda lines: lines[:1])
    assert path.read_text() == "first\ntheirs\n"


def test_an_index_that_is_rewritten_at_the_last_moment_is_read_again(store, monkeypatch):
    path = write(store / "MEMORY.md", "first\nold\n")
    rewrites = ["theirs\nold\n"]
    monkeypatch.setattr(os, "fsync", lambda _: rewrites and write(path, rewrites.pop()))
    index.edit(shared.writable_store(open_project()), lambda lines: lines[:1])
    assert path.read_text() == "theirs\n"
