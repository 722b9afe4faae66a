"""The history under kills, parallel refreshes and its size limit."""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import lore, lore_json, python, write_memory
from history_helpers import history_file

from lore_hooks import recall
from lore_hooks.history import database, recorder, versions
from lore_hooks.project import open_project
from lore_hooks.util.times import DAY

KILLED_REFRESH = Path(__file__).with_name("killed_refresh.py")
NAMES = [f"n{number}" for number in range(8)]
# Each step, and how many versions a refresh that is killed there has committed.
STEPS = {
    "within a batch": 0,
    "between batches": 3,
    "before the commit": 0,
    "before the mark": len(NAMES),
}
SMALL_LIMIT = 200_000


class Notes:
    """A store's notes, and every version that they have had."""

    def __init__(self, store):
        self.store = store
        self.expected = {}
        self._seeded = random.Random(0)

    def write(self, *names, size=1200):
        for name in names:
            # Random text does not compress away.
            path = write_memory(self.store, name, self._seeded.randbytes(size).hex())
            os.utime(path, (time.time(), time.time()))
            change = "added"
            if name in self.expected:
                change = "changed"
            self.expected.setdefault(name, []).append((change, path.read_bytes()))

    def delete(self, name):
        (self.store / f"{name}.md").unlink()
        _, last_text = self.expected[name][-1]
        self.expected[name].append(("deleted", last_text))


@pytest.fixture
def notes(store):
    return Notes(store)


@pytest.fixture
def next_day(monkeypatch):
    """A function that refreshes, and then moves this process's clock on by a day."""
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)

    def move():
        nonlocal now
        project = open_project()
        recall.refresh(project)
        assert project.warnings == []
        now += DAY

    return move


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(recorder, "MAX_BYTES", SMALL_LIMIT)


def kept():
    """Each memory's changes and texts, oldest first. Asking records nothing."""
    project = open_project()
    found = {}
    with database.opened(project) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for version in versions.all_versions(db):
            found.setdefault(version.name, []).append(
                (version.change, versions.read_data(db, version))
            )
    assert database.damaged_copies(project) == []
    return found


def kept_count():
    return sum(len(own) for own in kept().values())


def kill_a_refresh(step):
    python(KILLED_REFRESH.read_text(), step, status=-signal.SIGKILL)


def refresh_in_parallel():
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(lore, "memories") for _ in range(4)]
    for one in runs:
        assert "the history" not in one.result().stderr


def assert_one_first_sight(log):
    descriptions = [entry["description"] for entry in log if entry["change"] == "added"]
    assert descriptions == [f"first seen, with {len(NAMES)} memories"]


@pytest.mark.parametrize("step", STEPS)
def test_a_kill_during_the_first_sight(notes, step):
    notes.write(*NAMES)
    kill_a_refresh(step)
    assert kept_count() == STEPS[step]

    assert_one_first_sight(lore_json("log"))
    assert kept() == notes.expected


@pytest.mark.parametrize("step", STEPS)
def test_a_kill_among_changes_and_a_deletion(notes, step):
    notes.write(*NAMES)
    recall.refresh(open_project())
    notes.delete(NAMES[0])
    notes.write(*NAMES[1:])
    kill_a_refresh(step)
    assert kept_count() == len(NAMES) + STEPS[step]

    assert_one_first_sight(lore_json("log"))
    assert kept() == notes.expected


def test_a_read_recovers_from_a_half_written_file(home, notes):
    notes.write(*NAMES)
    recall.refresh(open_project())
    whole = history_file(home).read_bytes()
    notes.write(*NAMES, size=20_000)
    kill_a_refresh("within a batch")
    assert history_file(home).read_bytes() != whole

    assert "the history" not in lore("memories").stderr
    assert kept() == notes.expected


def test_refreshes_that_are_always_killed_still_get_there(notes):
    notes.write(*NAMES)
    kill_a_refresh("between batches")
    kill_a_refresh("between batches")
    kill_a_refresh("before the mark")
    assert kept() == notes.expected
    assert_one_first_sight(lore_json("log"))


def test_parallel_refreshes_record_each_version_once(notes):
    notes.write(*NAMES)
    refresh_in_parallel()
    assert kept() == notes.expected

    notes.delete(NAMES[0])
    notes.write(*NAMES[1:])
    refresh_in_parallel()
    assert kept() == notes.expected
    assert_one_first_sight(lore_json("log"))


def test_a_refresh_that_was_overtaken_undoes_nothing(notes):
    notes.write("edited", "removed")
    recall.refresh(open_project())
    notes.write("edited")
    recall.refresh(open_project())
    slow = open_project()
    outdated = recall.survey_stores(slow)
    notes.write("edited", "new")
    notes.delete("removed")
    recall.refresh(open_project())

    recorder.record(slow, outdated)
    assert slow.warnings == []
    assert kept() == notes.expected
    recall.refresh(open_project())
    assert kept() == notes.expected


def test_a_year_of_daily_edits_stays_within_the_limit(home, notes, next_day, small_limit):
    sizes = []
    for _ in range(365):
        notes.write(*NAMES[:4])
        next_day()
        sizes.append(history_file(home).stat().st_size)
    assert max(sizes) <= SMALL_LIMIT
    # The room is used, and not emptied whenever it is full.
    assert min(sizes[100:]) > SMALL_LIMIT / 2

    found = kept()
    assert found.keys() == notes.expected.keys()
    for name, own in found.items():
        # The newest ones without a gap, and fewer than age alone would leave.
        assert own == notes.expected[name][-len(own) :]
        assert 7 < len(own) < 90


def test_current_versions_stay_even_beyond_the_limit(notes, next_day, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_BYTES", 1)
    monkeypatch.setattr(recorder, "ROOM_FACTOR", 0)
    for _ in range(3):
        notes.write(*NAMES)
        next_day()
    assert kept() == {name: own[-1:] for name, own in notes.expected.items()}


def test_a_store_larger_than_the_limit_keeps_its_previous_texts(notes, next_day, small_limit):
    for _ in range(2):
        notes.write(*NAMES, size=SMALL_LIMIT // 5)
        next_day()
    assert kept() == notes.expected


def test_a_deleted_memories_last_text_outlives_other_old_versions(notes, next_day, small_limit):
    for _ in range(2):
        notes.write("lost")
        next_day()
    notes.delete("lost")
    for _ in range(30):
        notes.write(*NAMES)
        next_day()

    found = kept()
    # Versions that were replaced after the deletion have gone before it.
    assert len(found[NAMES[0]]) < 20
    assert found["lost"] == notes.expected["lost"][1:]
    lore("restore", "lost")
    assert ("deleted", (notes.store / "lost.md").read_bytes()) == notes.expected["lost"][-1]


def test_a_store_larger_than_the_limit_is_kept_when_it_is_wiped(notes, next_day, small_limit):
    notes.write(*NAMES, size=SMALL_LIMIT // 5)
    next_day()
    for name in NAMES:
        notes.delete(name)
    next_day()
    assert kept() == notes.expected


def test_the_doctor_does_not_blame_a_half_written_file(home, notes):
    notes.write(*NAMES)
    recall.refresh(open_project())
    notes.write(*NAMES, size=20_000)
    kill_a_refresh("within a batch")
    # The next read mends it, so nobody may be told to delete it.
    report = lore("doctor", status=None).stdout
    assert f"{history_file(home)} cannot be read" not in report
