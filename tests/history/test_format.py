"""A history that an earlier lore wrote can be read, and one from a later lore is left alone."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import lore, lore_json, snapshot, write
from history_helpers import history_file

from lore_hooks.history import database

SAMPLE = Path(__file__).with_name("format-1.sql")
SAMPLE_STORE = "/home/dev/.claude/projects/-home-dev-widget/memory"
HEAD = "---\nname: {}\ndescription: {}\nmetadata:\n  type: project\n---\n\n"
OLD_STAGING = HEAD.format("staging-db", "Staging's port") + "Port 5432 — ask Zoë.\r\n"
DEPLOYS = HEAD.format("deploys", "When to deploy") + "Never on Fridays."
STAGING_LINE = "- [Staging](staging-db.md) — the port\n"
DEPLOYS_LINE = "- [Deploys](deploys.md) — not on Fridays\n"
STYLE_LINE = "- [Style](style.md) — tabs\n"
# The store as the sample last saw it.
CURRENT = {
    "staging-db.md": HEAD.format("staging-db", "Staging's port") + "Port 5433.\n",
    "style.md": HEAD.format("style", "How to indent") + "Tabs.\n",
    "MEMORY.md": STAGING_LINE + STYLE_LINE,
}


@pytest.fixture
def sample(home, store, monkeypatch):
    """The stored sample, as this project's history."""
    monkeypatch.setenv("TZ", "UTC")
    # Or its old versions would have expired by today.
    lore("config", "set", "history.days", "100000")
    for name, content in CURRENT.items():
        write(store / name, content)
    lore("memories")
    path = history_file(home)
    path.unlink()
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(SAMPLE.read_text(encoding="utf-8"))
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        # So that lore looks at no file outside this test's home.
        move = "UPDATE files SET path = CAST(replace(CAST(path AS TEXT), ?, ?) AS BLOB)"
        db.execute(move, [SAMPLE_STORE, str(store)])
    return path


def test_the_log_of_format_1(sample):
    log = lore_json("log")
    assert [(one["time"], one["change"], one["id"], one["version"]) for one in log] == [
        ("2024-03-09T12:01:00Z", "deleted", "claude-code:deploys", "2b11e93"),
        ("2024-03-09T12:00:00Z", "changed", "claude-code:MEMORY", "a27a135"),
        ("2024-03-07T12:00:00Z", "added", "claude-code:style", "2392561"),
        ("2024-03-07T12:00:00Z", "changed", "claude-code:MEMORY", "d3c5e79"),
        ("2024-03-05T12:00:00Z", "changed", "claude-code:staging-db", "54fa101"),
        ("2024-03-01T12:00:00Z", "added", "claude-code:", None),
    ]
    assert log[0]["description"] == "When to deploy"
    assert log[-1]["description"] == "first seen, with 2 memories"


@pytest.mark.parametrize("at", ["d375500", "2024-03-03"])
def test_an_old_version_in_format_1(sample, at):
    assert "Port 5432 — ask Zoë." in lore("show", "staging-db", "--at", at).stdout


def test_undoing_a_change_in_format_1(sample, store):
    lore("restore", "staging-db")
    assert (store / "staging-db.md").read_bytes() == OLD_STAGING.encode()
    log = lore_json("log", "staging-db")
    assert [one["version"] for one in log] == ["d375500", "54fa101", "d375500"]


def test_undoing_a_deletion_in_format_1(sample, store):
    lore("restore", "--deleted")
    assert (store / "deploys.md").read_bytes() == DEPLOYS.encode()
    assert (store / "MEMORY.md").read_bytes() == (STAGING_LINE + DEPLOYS_LINE + STYLE_LINE).encode()


def test_a_later_format_is_left_untouched(sample, store):
    with closing(sqlite3.connect(sample)) as db:
        db.execute(f"PRAGMA user_version = {database.VERSION + 1}")
    write(store / "style.md", CURRENT["style.md"] + "Wide ones.\n")
    history_before = snapshot(sample.parent, times=True)
    store_before = snapshot(store)
    error = f"{sample} was written by a later version of lore. Upgrade lore to use it."

    assert error in lore("log", status=1).stderr
    assert error in lore("show", "staging-db", "--at", "d375500", status=1).stderr
    assert error in lore("restore", "staging-db", status=1).stderr
    assert error in lore("restore", "--deleted", status=1).stderr
    read = lore("show", "style")
    assert "Wide ones." in read.stdout
    assert error in read.stderr

    assert snapshot(sample.parent, times=True) == history_before
    assert snapshot(store) == store_before
