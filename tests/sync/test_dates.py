"""A memory keeps its date and its branch on the other machine."""

import json
import os
import time

import pytest
from helpers import TOKEN, git, transcript, write, write_memory
from machines import push

OLD = 1_700_000_000


def date(machine, name, seconds=None):
    if seconds:
        os.utime(machine.store / name, (seconds, seconds))
    return (machine.store / name).stat().st_mtime


def branch(machine, name):
    return json.loads(machine.lore("show", name, "--format", "json").stdout)["branch"]


def test_dates_follow_additions_edits_merges_and_conflicts(one, two):
    date(one, "a.md", OLD)
    one.sync()
    two.sync()
    assert date(two, "a.md") == OLD
    for name in ("a.md", "b.md", "c.md"):
        one.replace(name, "First", "1st")
        date(one, name, OLD + 10)
    two.replace("b.md", "Second", "2nd")
    two.replace("c.md", "First", "Other")
    date(two, "b.md", OLD + 20)
    date(two, "c.md", OLD + 30)
    one.sync()
    copy = two.sync().copies["c.md"]
    one.sync()
    for machine in (one, two):
        dates = [date(machine, name) - OLD for name in ("a.md", "b.md", "c.md", copy)]
        assert dates == [10, 20, 10, 30]


def test_machines_in_step_make_no_commits(one, two, synced, remote):
    date(two, "a.md", time.time() + 50)
    tip = git("rev-parse", "HEAD", cwd=remote).stdout
    two.sync()
    one.sync()
    assert git("rev-parse", "HEAD", cwd=remote).stdout == tip


def test_a_date_from_a_clock_that_is_ahead_arrives_as_now(one, two):
    date(one, "a.md", time.time() + 10**7)
    one.sync()
    two.sync()
    assert date(two, "a.md") <= time.time()


def test_branches_travel_and_outlast_an_edit(one, two, remote):
    for name, where in (("leaky", TOKEN), ("by-command", "feature")):
        git("switch", "-c", where, cwd=one.repo)
        one.lore("remember", name, "-d", "A memory", "A fact.")
    with one.opened():
        transcript(one.repo, "s1", write_memory(one.store, "by-agent", session="s1"), branch="fix")
    one.sync()
    two.sync()
    two.replace("by-agent.md", "A fact", "More")
    two.sync()
    one.sync()
    for machine in (one, two):
        assert [branch(machine, x) for x in ("by-command", "by-agent")] == ["feature", "fix"]
    assert branch(two, "a") is None
    assert TOKEN not in git("log", "-p", cwd=remote).stdout


def test_text_that_the_metadata_does_not_know_is_dated_by_its_commit(one, two, by_hand):
    before = int(date(one, "b.md"))
    write(by_hand / "memory/a.md", "Edited.")
    write(by_hand / "memory/café 1.md", "New.")
    (by_hand / "memory/b.md").rename(by_hand / "memory/renamed.md")
    push(by_hand, env={"GIT_COMMITTER_DATE": f"{OLD} +0000"})
    write(by_hand / "memory/later.md", "Later.")
    push(by_hand)
    two.sync()
    assert [date(two, x) for x in ("a.md", "café 1.md", "renamed.md")] == [OLD, OLD, before]


@pytest.mark.parametrize(
    "content", ["{", '{"files": {"a.md": 1, "b.md": {"modified": "x", "branch": "a\\nb"}}}']
)
def test_faulty_metadata_is_written_afresh(two, by_hand, content):
    write(by_hand / "metadata.json", content)
    push(by_hand)
    two.sync()
    git("pull", cwd=by_hand)
    written = json.loads((by_hand / "metadata.json").read_text())
    assert (written["version"], len(written["files"])) == (1, 4)
    assert branch(two, "b") is None


def test_metadata_of_a_later_version_is_left_alone(two, by_hand):
    write(by_hand / "metadata.json", '{"version": 2}')
    push(by_hand)
    write_memory(two.store, "d")
    assert "later version" in two.lore("sync").stderr
    git("pull", cwd=by_hand)
    assert (by_hand / "metadata.json").read_text() == '{"version": 2}'
    assert (by_hand / "memory/d.md").exists()
