"""lore review, in a terminal and without one."""

import os
import shlex
import time

import pytest
from doctor_helpers import indexed
from helpers import commit, git, lore, lore_json, names, run, snapshot, write, write_memory
from terminal import lore_in_terminal

PROMPT = "[q]uit? "


def aged(path, days=400):
    moment = time.time() - days * 86400
    os.utime(path, (moment, moment))
    return path


def old_notes(store, *titles):
    for position, title in enumerate(titles):
        aged(
            write_memory(store, title, f"Concerning {title}.", f"Plan for {title}"), 900 - position
        )


def due():
    return [
        line.partition(":")[2]
        for line in lore("review").stdout.splitlines()
        if line.startswith("claude")
    ]


def review(*answers, **options):
    return lore_in_terminal("review", answers=[(PROMPT, one) for one in answers], **options)


def test_without_a_terminal_it_lists(repo, store, home):
    commit(repo, {"src/gone.py": "x = 1\n"})
    git("rm", "src/gone.py")
    commit(repo, {})
    old_notes(store, "ancient")
    write_memory(store, "pointer", "Look in src/gone.py first.")
    write_memory(store, "fresh", "All is well.")
    before = snapshot(store, times=True)
    lines = lore("review", stdin="f\nf\n").stdout.splitlines()
    assert lines[0] == "claude-code:pointer"
    assert lines[1].startswith("  stale: src/gone.py was deleted")
    assert lines[2:] == ["claude-code:ancient", "  old: last changed 2 years ago"]
    assert snapshot(store, times=True) == before
    assert not list(home.rglob("reviews.json"))
    assert "showing 1 of 2" in lore("review", "--limit", "1").stderr


def test_every_answer(store):
    old_notes(store, "apple", "brick", "cloud", "drum", "eagle", "flute")
    answers = ["\n", "what\n", "k\n", "e\n", "m\n", "forget\n", "s\n", "q\n"]
    screen = review(*answers, env={"EDITOR": "perl -pi -e s/Concerning/Regarding/"})
    for shown in ("Memory 1 of 6", "Old: last changed 2 years ago", "Concerning apple."):
        assert shown in screen.text
    assert "1 kept, 1 edited, 1 muted, 1 forgotten, 1 skipped." in screen.lines
    assert "Regarding" in (store / "brick.md").read_text()
    assert lore("mute").stdout == "claude-code:cloud\n"
    assert "drum" not in names()
    assert due() == ["eagle", "flute"]


def test_a_kept_memory_returns_when_it_changes_and_purging_erases_the_record(store, home):
    old_notes(store, "apple", "brick")
    review("k\n", "\x03", status=130)
    assert due() == ["brick"]
    aged(write_memory(store, "apple", "Other text.", "A plan"))
    assert due() == ["brick", "apple"]
    (record,) = home.rglob("reviews.json")
    assert "apple" in record.read_text()
    lore("forget", "apple", "--purge")
    assert "apple" not in record.read_text()


def test_an_answer_that_fails_is_asked_again(store, home):
    old_notes(store, "apple")
    review("k\n")
    (record,) = home.rglob("reviews.json")
    later = '{"version": 99, "notes": {}}'
    write(record, later)
    screen = review("e\n", "k\n", "\x04", env={"EDITOR": "false"})
    assert "failed with status 1" in screen.text
    assert "lore: " + str(record) in screen.text
    assert record.read_text() == later


def test_the_twin_of_a_forgotten_duplicate_is_not_asked_about(store):
    body = "Staging listens on port 5544, so open the tunnel before you run any migration."
    for name in ("one", "two", "three"):
        write_memory(store, name, body, "How to reach the staging database")
    assert "  duplicate: " in lore("review").stdout
    assert (
        "2 forgotten."
        in review(
            "f\n",
            "f\n",
        ).text
    )
    assert len(names()) == 1
    assert lore("review").stdout == "No memory needs a look.\n"


def test_another_stores_memory_cannot_be_forgotten(repo, store):
    lore("config", "set", "trusted", "true")
    path = aged(write_memory(repo / ".claude/agent-memory/helper", "foreign-plan"))
    screen = review("f\n", "k\n")
    assert "[f]orget" not in screen.text
    assert path.exists()
    assert due() == []


def test_the_reason_stays_on_the_screen_and_the_rest_can_be_viewed(store):
    aged(write_memory(store, "long-plan", "- a line\n" * 100 + "- the end"))
    first, second, _ = review("v\n", "q\n", rows=24).text.split(PROMPT)
    assert len(first.splitlines()) < 24
    assert "the end" in second


def test_only_plans_and_statuses_age(store):
    aged(write_memory(store, "release_status", "Waiting for QA."), 300)
    aged(write_memory(store, "freeze", "No merges.", "Frozen as of 2024-03-01"), 200)
    aged(write_memory(store, "planet-names", "Hosts are named after them."))
    aged(write(store / "feedback_status_lines.md", "Keep them short."))
    write_memory(store, "new-plan", "Start on Monday.")
    for kind in ("feedback", "user", "reference"):
        aged(write_memory(store, f"{kind}-plan", f"Concerning {kind}.", kind=kind))
    assert due() == ["release_status", "freeze"]


def test_a_superseded_memory_is_due_at_any_age(store):
    write_memory(store, "ports", "Superseded by [[hosts]].", "SUPERSEDED: see hosts", "feedback")
    assert lore("review").stdout.startswith("claude-code:ports\n  superseded: ")


ROUNDS = [f"review-round-{number}" for number in (4, 3, 2, 1)]


@pytest.fixture
def rounds(store):
    for days, name in enumerate(ROUNDS, 1):
        indexed(store, name, f"Concerning {name[-1] * 5}.")
        aged(store / f"{name}.md", days)
    indexed(store, "review-round-rules")


def test_a_series_is_listed_as_one_item_with_its_members_reasons(repo, store, rounds):
    commit(repo, {"src/gone.py": "x = 1\n"})
    git("rm", "src/gone.py")
    commit(repo, {})
    aged(write_memory(store, ROUNDS[-1], "Look in src/gone.py first."), 9)
    title, stale, size = lore("review").stdout.splitlines()
    assert title == "claude-code:review-round-*"
    assert stale.startswith("  stale: 1 of them, such as review-round-1: src/gone.py was deleted")
    assert size.startswith("  series: 4 memories")
    (item,) = lore_json("review")
    assert (item["id"], item["reasons"][0]["kind"]) == (title, "stale")
    assert [one["id"] for one in item["members"]] == [f"claude-code:{name}" for name in ROUNDS]


@pytest.mark.parametrize(("answer", "word"), [("k\n", "kept"), ("m\n", "muted")])
def test_a_series_is_kept_or_muted_together(rounds, answer, word):
    screen = review("v\n", answer)
    assert "Concerning 11111." in screen.text
    assert f"4 {word}." in screen.lines
    assert lore("mute").stdout.count("review-round") == (4 if word == "muted" else 0)
    assert lore_json("review") == []


def test_a_series_is_forgotten_after_one_confirmation_and_can_be_restored(store, rounds):
    before = snapshot(store)
    asked = [(PROMPT, "f\n"), ("Forget all 4?", "\n"), (PROMPT, "q\n")]
    lore_in_terminal("review", answers=asked)
    assert snapshot(store) == before
    screen = lore_in_terminal("review", answers=[(PROMPT, "f\n"), ("Forget all 4?", "y\n")])
    assert names() == ["review-round-rules"]
    assert (store / "MEMORY.md").read_text().count(".md") == 1
    for line in screen.lines:
        if line.startswith("  lore restore"):
            run(*shlex.split(line))
    assert len(names()) == (store / "MEMORY.md").read_text().count(".md") == 5


def test_a_series_can_be_taken_one_by_one(rounds):
    screen = review("o\n", "k\n", "f\n", "s\n", "s\n")
    assert "Memory 4 of 4" in screen.text
    assert set(ROUNDS) - set(names()) == {"review-round-3"}


def test_a_conflict_copy_is_not_part_of_a_series(store, rounds):
    write_memory(store, "review-round-2-conflict-abcdef")
    assert due() == ["review-round-2-conflict-abcdef", "review-round-*"]
