"""Which files of a store are listed, and what a bad one costs."""

import os

import pytest
from helpers import lore, lore_json, names, write, write_memory

from lore_hooks.memories import scanner


def test_every_markdown_file_is_listed(store):
    for name in ("a.md", "a.MD", "deep/er/b.md", "c.txt"):
        write(store / name, "Text")
    expected = {"a", "deep/er/b"}
    if "a.MD" in os.listdir(store):  # On macOS it is `a.md`.
        expected.add("a.MD")
    ids = {memory["id"].removeprefix("claude-code:") for memory in lore_json("memories")}
    assert ids == expected


def unreadable(path):
    if os.geteuid():
        write(path, "A fact.").chmod(0)
    elif os.path.exists("/proc/self/mem"):
        path.symlink_to("/proc/self/mem")
    else:
        pytest.skip("root can read any file, and there is no /proc")


BAD_FILES = {
    "binary": lambda path: write(path, bytes(range(256))),
    "fifo": os.mkfifo,
    "dangling": lambda path: path.symlink_to("nowhere"),
    "looping": lambda path: path.symlink_to(path.name),
    "folder loop": lambda path: path.symlink_to("."),
    "huge": lambda path: write(path, "x" * (2**21 + 1)),
    "nested": lambda path: write(path, f"---\nname: {'[' * 5000}{']' * 5000}\n---\n"),
    "nested metadata": lambda path: write(path, f"---\nmetadata:\n  a: {'{a: ' * 5000}\n---\n"),
    "unreadable": unreadable,
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_one_bad_file_costs_one_warning(told, store, kind):
    write_memory(store, "good")
    BAD_FILES[kind](store / "bad.md")
    for _ in range(2):
        done = lore("memories", "--brief")
        (warning,) = done.stderr.splitlines()
        assert "bad.md" in warning
        assert done.stdout.splitlines()[2:] == ["good [project]  About good"]


def test_a_file_gone_in_mid_scan(store, monkeypatch):
    from lore_hooks import recall
    from lore_hooks.project import open_project

    write_memory(store, "good")
    gone, scan = write_memory(store, "gone"), scanner.scan
    monkeypatch.setattr(scanner, "scan", lambda *a: (scan(*a), gone.unlink())[0])
    project = open_project()
    assert [memory.name for memory in recall.memories(project)] == ["good"]
    assert project.warnings == [f"skipped {gone}: No such file or directory"]


def test_a_huge_store_is_refused(store):
    store.mkdir(parents=True)
    for number in range(20_001):
        (store / f"{number}.md").touch()
    assert "over 20,000 files" in lore("memories", status=1).stderr


def test_a_store_that_is_a_link(store, tmp_path):
    write_memory(tmp_path / "dotfiles", "linked")
    store.parent.mkdir(parents=True)
    store.symlink_to(tmp_path / "dotfiles")
    assert names() == ["linked"]
