"""Nothing is lost when an agent or another lore writes at the same time."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    lore,
    names,
    write,
    write_memory,
)

from lore_hooks.agents import shared
from lore_hooks.cli import doctor_command
from lore_hooks.installers.transaction import FileUpdate
from lore_hooks.project import open_project
from lore_hooks.sync import exchange
from lore_hooks.sync.merging import Merged
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import changes, restoring, saving, undo


def edit_index(change):
    project = open_project()
    with changes.writing(project, shared.writable_store(project)) as store_writer:
        store_writer.apply([], lambda indexes, _: {"MEMORY.md": change(indexes["MEMORY.md"])})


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

    edit_index(change)
    assert path.read_text() == "first\ntheirs\nours\n"


def test_a_memory_that_changes_in_mid_write_is_not_overwritten(store, monkeypatch):
    path = write_memory(store, "fact", "Old")
    monkeypatch.setattr(
        undo.Keeper, "keep", lambda *_: write_memory(store, "fact", "Theirs") and ({}, {})
    )
    with pytest.raises(LoreError, match="changed meanwhile"):
        saving.save(open_project(), "fact", None, None, "Ours")
    assert "Theirs" in path.read_text()


def test_a_new_pointer_is_appended_to_the_file_that_an_agent_has_open(store):
    path = write(store / "MEMORY.md", "first\n")
    with path.open("a") as agent:
        lore("remember", "a", "-d", "d", "x")
        agent.write("theirs\n")
    assert path.read_text() == "first\n- [a](a.md) — d\ntheirs\n"


def fix_index():
    project = open_project()
    path = shared.store(project).folder / "MEMORY.md"
    doctor_command._apply_fixes(project, [FileUpdate(path, path.read_bytes(), b"first\n")])


def restore_index():
    restoring.restore_version(open_project(), "MEMORY", None)


def sync_index():
    project = open_project()
    old = {"MEMORY.md": b"first\nold\n"}
    merged = Merged({"MEMORY.md": b"first\n"})
    exchange.write_merged(project, shared.writable_store(project), old, merged, {})


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize(
    "shorten", [lambda: edit_index(lambda lines: lines[:1]), fix_index, restore_index, sync_index]
)
def test_a_line_appended_as_the_index_is_replaced_survives(store, monkeypatch, moment, shorten):
    write(store / "MEMORY.md", "first\n")
    lore("memories")
    path = write(store / "MEMORY.md", "first\nold\n")
    move = files._move

    def racing(*arguments):
        if arguments[1] != str(path):
            return move(*arguments)
        with path.open("a", buffering=1) as agent:
            if moment == "before":
                agent.write("theirs\n")
            move(*arguments)
            if moment == "after":
                agent.write("theirs\n")
        return None

    monkeypatch.setattr(files, "_move", racing)
    shorten()
    assert path.read_text() == "first\ntheirs\n"


def test_an_index_that_is_rewritten_at_the_last_moment_is_read_again(store, monkeypatch):
    path = write(store / "MEMORY.md", "first\nold\n")
    rewrites = ["theirs\nold\n"]
    lore("config", "set", "history.days", "0")
    monkeypatch.setattr(os, "fsync", lambda _: rewrites and write(path, rewrites.pop()))
    edit_index(lambda lines: lines[:1])
    assert path.read_text() == "theirs\n"


@pytest.mark.parametrize("name", ["a.md", "MEMORY.md"])
@pytest.mark.parametrize("incoming", [None, b"Remote.\n"])
def test_a_sync_leaves_a_file_that_an_agent_changed_meanwhile(store, name, incoming):
    path = write(store / name, "Agent.\n")
    project = open_project()
    merged = Merged({"b.md": b"New.\n"} | ({name: incoming} if incoming else {}))
    left = exchange.write_merged(
        project, shared.writable_store(project), {name: b"Old.\n"}, merged, {}
    )
    assert (set(left), path.read_text(), (store / "b.md").read_text()) == (
        {name},
        "Agent.\n",
        "New.\n",
    )


def test_a_sync_keeps_our_text_if_its_conflict_copy_cannot_be_written(store):
    path = write(store / "a.md", "Ours.")
    write(store / "copy.md", "Taken meanwhile.")
    project = open_project()
    merged = Merged({"a.md": b"Theirs.", "copy.md": b"Ours."}, copies={"a.md": "copy.md"})
    left = exchange.write_merged(
        project, shared.writable_store(project), {"a.md": b"Ours."}, merged, {}
    )
    assert (set(left), path.read_text()) == ({"a.md", "copy.md"}, "Ours.")
