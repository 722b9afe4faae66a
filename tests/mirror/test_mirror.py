import os
import shutil
import sqlite3
import sys
import threading
from contextlib import closing, suppress

import pytest
from helpers import lore, mirrors, names, run, snapshot, write, write_memory

from lore_hooks import agents, recall
from lore_hooks.agents.claude_code import own_store
from lore_hooks.memories import parser, scanner
from lore_hooks.mirror import database, indexer, refresh
from lore_hooks.project import DEFAULT_LIMITS, open_project
from lore_hooks.search import relevance
from lore_hooks.search.change import Change


def contents():
    return {memory.name: memory.content for memory in recall.memories(open_project())}


def test_changes_show_at_once(store):
    first = write_memory(store, "a", "one")
    assert contents() == {"a": "one"}
    write_memory(store, "b", "two")
    write_memory(store, "a", "three")
    assert contents() == {"a": "three", "b": "two"}
    first.unlink()
    assert contents() == {"b": "two"}


def test_an_edit_that_changes_no_timestamp(store, monkeypatch):
    write_memory(store, "a", "one")
    scan = scanner.scan(agents.find_stores(open_project())[0], print)
    monkeypatch.setattr(scanner, "scan", lambda *_: scan)
    monkeypatch.setattr(scanner, "SETTLE_NANOSECONDS", 10**12)  # However slow this machine is.
    assert contents() == {"a": "one"}
    write_memory(store, "a", "two")
    assert contents() == {"a": "two"}


def test_an_edit_that_puts_the_old_time_back(store, monkeypatch):
    monkeypatch.setattr(scanner, "SETTLE_NANOSECONDS", 0)
    status = (path := write_memory(store, "a", "one")).stat()
    assert contents() == {"a": "one"}
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        os.utime(write_memory(store, "a", "two"), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert contents() == {"a": "two"}


def test_unchanged_files_are_not_parsed_again(store, monkeypatch):
    write_memory(store, "a")
    contents()
    write_memory(store, "b")
    parsed, parse = [], parser.parse
    monkeypatch.setattr(
        own_store, "parse", lambda k, *a, **kw: parsed.append(k) or parse(k, *a, **kw)
    )
    contents()
    contents()
    assert parsed == ["b", "b"]  # For the history, and for the mirror.


def test_deleted_text_does_not_linger(store):
    for number in range(30):
        write_memory(store, f"kept{number}", f"filler {number} " * 300)
    write_memory(store, "edited", "quetzalcoatl src/xylophone.py")
    gone = write_memory(store, "gone", "zymurgist " * 2000)
    contents()
    assert b"zymurgist" in mirrors()[0].read_bytes()
    gone.unlink()
    write_memory(store, "edited", "plain")
    contents()
    (mirror,) = mirrors()
    assert not [w for w in (b"ymurgist", b"uetzalcoatl", b"ylophon") if w in mirror.read_bytes()]


def test_the_mirror_goes_with_the_last_memory(store):
    path = write_memory(store, "a")
    contents()
    path.unlink()
    assert (contents(), mirrors()) == ({}, [])


def test_the_mirror_is_private(store):
    write_memory(store, "a")
    contents()
    assert mirrors()[0].stat().st_mode & 0o077 == 0


def test_reading_writes_nothing_to_the_agent(repo, store, home):
    lore("memories")
    assert not (home / ".claude").exists()
    write_memory(store, "a")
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
    "wrong values": lambda path: run_sql(path, "UPDATE memories SET path = 7, source = 'x'"),
    "not UTF-8": lambda path: run_sql(path, "UPDATE memories SET name = CAST(x'ff' AS TEXT)"),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_mirror_costs_nothing(store, kind):
    write_memory(store, "a", "needle")
    contents()
    DAMAGE[kind](mirrors()[0])
    assert names("search", "needle") == ["a"]
    assert lore("memories").stderr == ""


def test_a_locked_mirror_gives_a_fresh_answer(store):
    write_memory(store, "a")
    contents()
    with closing(sqlite3.connect(mirrors()[0], isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        write_memory(store, "b")
        assert names() == ["a", "b"]


def test_without_a_cache_or_state_folder(repo, store, home):
    write(home / ".cache", "a file")
    write(repo / ".git/lore", "a file")
    write_memory(store, "a", session="s1")
    assert names() == ["a"]


@pytest.fixture
def indexed(monkeypatch):
    """The ids of the memories that are indexed from now on."""
    ids = []
    add = indexer.add

    def counted(db, file, *rest):
        ids.append(file.id)
        return add(db, file, *rest)

    monkeypatch.setattr(indexer, "add", counted)
    return ids


@pytest.mark.parametrize("error", [TypeError, KeyError, OSError, sqlite3.OperationalError])
def test_a_bug_is_not_taken_for_damage(store, monkeypatch, indexed, error):
    def broken(*_):
        raise error("a bug")

    write_memory(store, "a", "See src/a.py and 项目.")
    write(store / "empty.md", "")
    contents()
    monkeypatch.setattr(relevance, "rank", broken)
    with pytest.raises(error, match="a bug"):
        recall.relevant(open_project(), lambda: Change(["src/a.py"]))
    contents()
    assert sorted(indexed) == ["claude-code:a", "claude-code:empty"]


def test_readers_wait_for_one_that_is_at_work(store, monkeypatch):
    write_memory(store, "a")
    contents()
    write_memory(store, "b")
    run_once = database._run
    places = []
    with closing(sqlite3.connect(mirrors()[0], isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")

        def attempt(place, work, patience):
            places.append(place)
            os.utime(mirrors()[0], (0, len(places)))
            if len(places) == 4:
                other.execute("ROLLBACK")
            return run_once(place, work, 0)

        monkeypatch.setattr(database, "_run", attempt)
        assert list(contents()) == ["a", "b"]
    assert places == [str(mirrors()[0])] * 4


def test_four_readers_of_a_cold_mirror_index_it_once(store, monkeypatch, indexed):
    patient = DEFAULT_LIMITS._replace(mirror_lock_seconds=600)
    monkeypatch.setattr("lore_hooks.project.DEFAULT_LIMITS", patient)
    for number in range(40):
        write_memory(store, f"n{number}")
    readers = [threading.Thread(target=contents) for _ in range(4)]
    for reader in readers:
        reader.start()
    for reader in readers:
        reader.join()
    assert len(indexed) == 40


def as_older_mirror(mirror):
    return shutil.copy(mirror, database.first_version_path(os.getcwd()))


def test_an_older_mirror_stays_until_it_holds_deleted_text(store):
    write_memory(store, "kept")
    gone = write_memory(store, "gone")
    contents()
    older = as_older_mirror(mirrors()[0])
    write_memory(store, "new")
    contents()
    assert older.exists()
    gone.unlink()
    contents()
    assert not older.exists()


def test_an_older_mirror_goes_with_the_last_memory(store):
    path = write_memory(store, "a")
    contents()
    as_older_mirror(mirrors()[0])
    path.unlink()
    assert (contents(), mirrors()) == ({}, [])


def test_a_hook_reads_the_start_of_a_huge_memory_and_a_search_the_rest(store):
    log = "".join(f"- run {number} of src/job{number}.py failed\n" for number in range(10_000))
    write_memory(store, "log", log + "needle")
    assert run("lore-post-checkout", "a", "b", "1").stderr == "lore: 1 memory for widget\n"
    assert b"needle" not in mirrors()[0].read_bytes()
    assert names("search", "needle") == ["log"]
    run("lore-post-checkout", "a", "b", "1")
    assert b"needle" in mirrors()[0].read_bytes()


def test_no_copy_of_a_deleted_row_stays_in_the_unused_part_of_a_page(store):
    gone = write_memory(store, "a", "zymurgist")
    write_memory(store, "b", "kept")
    contents()
    (mirror,) = mirrors()
    with closing(sqlite3.connect(mirror)) as db:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = db.execute(query, ["tasks"]).fetchone()
    # SQLite leaves such copies only now and then, so one is put into the page of an empty table.
    with mirror.open("r+b") as file:
        file.seek((page - 1) * size + 100)
        file.write(b"zymurgist")
    gone.unlink()
    assert names("search", "kept") == ["b"]
    assert b"ymurgist" not in mirror.read_bytes()


def test_scrubbing_that_is_cut_short_carries_on(store, monkeypatch):
    def stop(batches):
        pause(batches)
        if sys._getframe(1).f_code.co_name == "scrub":
            raise KeyboardInterrupt

    for number in range(40):
        write_memory(store, f"n{number}", " ".join(f"w{number}x{word}" for word in range(300)))
    gone = write_memory(store, "gone", "zymurgist")
    contents()
    gone.unlink()
    pause = refresh.Update.pause
    monkeypatch.setattr(refresh, "BATCH_SECONDS", -1)
    monkeypatch.setattr(indexer, "MERGE_PAGES", 4)
    monkeypatch.setattr(refresh.Update, "pause", stop)
    for runs in range(200):  # noqa: B007
        with suppress(KeyboardInterrupt):
            contents()
            break
    assert 2 < runs < 199
    assert b"ymurgist" not in mirrors()[0].read_bytes()
