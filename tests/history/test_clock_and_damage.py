"""The history under a wrong clock and after damage, and what the loss alarm says."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from helpers import lore, write_memory
from history_helpers import history_file

from lore_hooks import recall
from lore_hooks.history import database, losses, versions
from lore_hooks.hooks.git import display
from lore_hooks.memories import scanner
from lore_hooks.project import open_project
from lore_hooks.state import cues, reminder_log
from lore_hooks.util.times import DAY, MINUTE

A = "claude-code:a"
CUES = cues.Cues("general", [], ["word"], [], "digest")


@pytest.fixture
def read_on(store, monkeypatch):
    """A function that reads the project with the clock so many days off, once for each number."""
    for name in "abcdefg":
        write_memory(store, name, f"Fact {name}.")
    monkeypatch.setattr(scanner, "SETTLE_NANOSECONDS", -1)
    recall.refresh(open_project())
    cues.put(open_project().id, {A: CUES})
    start = time.time()

    def read(*offsets):
        for days in offsets:
            monkeypatch.setattr(time, "time", lambda days=days: start + days * DAY)
            # Cues are looked at only when some memory has changed.
            write_memory(store, "busy", f"Day {days}, {time.monotonic()}.")
            recall.refresh(open_project())

    return read


def kept():
    """Whether the history still has `a`, and whether its cues are still there."""
    project = open_project()
    with database.read_only(project) as db:
        return bool(versions.for_memory(db, A)), A in cues.path_for(project.id).read_text()


@pytest.mark.parametrize("has_readings", [True, False])
@pytest.mark.parametrize(
    "wrong",
    [[365], [365, 365.5], [-365], [-365, -365], [0, 365], [0, -365], [-365, 365], [365, -365]],
    ids=str,
)
def test_a_wrong_clock_neither_shortens_nor_ends_expiry(home, store, read_on, wrong, has_readings):
    if not has_readings:
        next(home.glob(".local/state/lore/projects/*/clock.json")).unlink()
    (store / "a.md").unlink()
    read_on(*wrong, 0.1, 2, 4, 87, 88, 89)
    assert kept() == (True, True)
    read_on(95, 97)
    assert kept() == (False, False)


def test_a_read_that_finds_no_change_still_refutes_a_wrong_clock(store, read_on, monkeypatch):
    (store / "a.md").unlink()
    read_on(0)
    start = time.time()
    for days in (365, 1, 367, 3):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * DAY)
        recall.refresh(open_project())
    assert kept() == (True, True)


def test_a_wrong_clock_keeps_the_reminder_log(read_on):
    project_id = open_project().id
    for days in (0, 365, 1):
        read_on(days)
        reminder_log.add(project_id, [reminder_log.Entry(time.time(), A, str(days), *"abc")])
    assert "0" in [one.name for one in reminder_log.read(project_id)]


@pytest.mark.parametrize("days", [[0, 365], [-365, 0]])
def test_a_wrong_clock_does_not_silence_the_alarm(store, read_on, days):
    for name in "abcde":
        (store / f"{name}.md").unlink()
    read_on(*days)
    assert "lost 5 memories" in display.deletion_alarm(open_project())[0]
    read_on(1)
    assert len(losses.find_losses(open_project())) == 1


@pytest.mark.parametrize(("minutes", "expected"), [(59, [5]), (61, [])])
def test_five_deletions_are_a_loss_only_within_an_hour(store, read_on, minutes, expected):
    for step, name in enumerate("abcde"):
        (store / f"{name}.md").unlink()
        read_on(step / 4 * minutes * MINUTE / DAY)
    assert [one.memories for one in losses.find_losses(open_project())] == expected
    assert [one.memories for one in losses.take_unreported(open_project())] == expected


def test_only_a_whole_store_may_have_moved_to_the_account(store, read_on):
    for name in "abcde":
        (store / f"{name}.md").unlink()
    assert "account" not in lore("doctor", status=None).stdout
    shutil.rmtree(store)
    assert "your account" in lore("doctor", status=None).stdout
    lore("memories")
    assert "your account" in display.deletion_alarm(open_project())[-1]


@pytest.mark.parametrize("tables", [[], ["versions"], ["stores"], ["versions", "files", "stores"]])
def test_an_emptied_history_is_reported_as_damaged(home, store, tables):
    write_memory(store, "a")
    lore("memories")
    path = history_file(home)
    with closing(sqlite3.connect(path)) as db:
        for table in tables:
            db.execute(f"DROP TABLE {table}")
    if not tables:
        path.write_bytes(b"")
    assert "the history is damaged" in lore("doctor", status=None).stdout
    assert "damaged, and is set aside" in lore("restore", "--deleted").stderr
    assert len(database.damaged_copies(open_project())) == 1
    assert lore("log", "a").stderr == ""
