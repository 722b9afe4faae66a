import os
import sqlite3
from contextlib import closing

import pytest
from helpers import lore, mirrors, names, note, snapshot, write

from lore_hooks import recall
from lore_hooks.mirror import refresh
from lore_hooks.project import open_project
from lore_hooks.stores import parser, scanner


def contents():
    return {memory.name: memory.content for memory in recall.memories(open_project())}


def test_changes_show_at_once(store):
    first = note(store, "a", "one")
    assert contents() == {"a": "one"}
    note(store, "b", "two")
    note(store, "a", "three")
    assert contents() == {"a": "three", "b": "two"}
    first.unlink()
    assert contents() == {"b": "two"}


def test_an_edit_that_changes_no_timestamp(store, monkeypatch):
    note(store, "a", "one")
    scan = scanner.scan(recall.sources.find_stores(open_project())[0], print)
    monkeypatch.setattr(scanner, "scan", lambda *_: scan)
    monkeypatch.setattr(refresh, "SETTLE_NANOSECONDS", 10**12)  # However slow this machine is.
    assert contents() == {"a": "one"}
    note(store, "a", "two")
    assert contents() == {"a": "two"}


def test_an_edit_that_puts_the_old_time_back(store, monkeypatch):
    monkeypatch.setattr(refresh, "SETTLE_NANOSECONDS", 0)
    status = (path := note(store, "a", "one")).stat()
    assert contents() == {"a": "one"}
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        os.utime(note(store, "a", "two"), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert contents() == {"a": "two"}


def test_unchanged_files_are_not_parsed_again(store, monkeypatch):
    note(store, "a")
    contents()
    note(store, "b")
    parsed, parse = [], parser.parse
    monkeypatch.setattr(parser, "parse", lambda k, *a, **kw: parsed.append(k) or parse(k, *a, **kw))
    contents()
    contents()
    assert parsed == ["b"]


def test_deleted_text_does_not_linger(store):
    for number in range(30):
        note(store, f"kept{number}", f"filler {number} " * 300)
    note(store, "edited", "quetzalcoatl src/xylophone.py")
    gone = note(store, "gone", "zymurgist " * 2000)
    contents()
    assert b"zymurgist" in mirrors()[0].read_bytes()
    gone.unlink()
    note(store, "edited", "plain")
    contents()
    (mirror,) = mirrors()
    assert not [w for w in (b"ymurgist", b"uetzalcoatl", b"ylophon") if w in mirror.read_bytes()]


def test_the_mirror_goes_with_the_last_memory(store):
    path = note(store, "a")
    contents()
    path.unlink()
    assert (contents(), mirrors()) == ({}, [])


def test_the_mirror_is_private(store):
    note(store, "a")
    contents()
    assert mirrors()[0].stat().st_mode & 0o077 == 0


def test_reading_writes_nothing_to_the_agent(repo, store, home):
    lore("memories")
    assert not (home / ".claude").exists()
    note(store, "a")
    before = snapshot(home / ".claude", times=True)
    for command in ("memories", "show a", "search a", "relevant x", "context", "doctor"):
        lore(*command.split(), status=None)
    assert snapshot(home / ".claude", times=True) == before


def run_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


DAMAGE = {
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "overwritten": lambda path: write(path, b"not a database" * 999),
    "overwritten inside": lambda path: write(path, path.read_bytes()[:8192].ljust(99_999, b"x")),
    "newer": lambda path: run_sql(path, "PRAGMA user_version = 99"),
    "table missing": lambda path: run_sql(path, "DROP TABLE search"),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_mirror_costs_nothing(store, kind):
    note(store, "a", "needle")
    contents()
    DAMAGE[kind](mirrors()[0])
    assert names("search", "needle") == ["a"]
    assert lore("memories").stderr == ""


def test_a_locked_mirror_gives_a_fresh_answer(store):
    note(store, "a")
    contents()
    with closing(sqlite3.connect(mirrors()[0], isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        note(store, "b")
        assert names() == ["a", "b"]


def test_without_a_cache_or_state_folder(repo, store, home):
    write(home / ".cache", "a file")
    write(repo / ".git/lore", "a file")
    note(store, "a", session="s1")
    assert names() == ["a"]
