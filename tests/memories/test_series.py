"""Which file names make a series."""

import pytest
from growth import assert_linear

from lore_hooks.memories import series
from lore_hooks.memories.memory import Memory


def memory(key, modified=0, store="claude-code"):
    return Memory(f"{store}:{key}", "", store, key, None, None, "", key, modified, None, "")


def patterns(keys):
    return {one.pattern: len(one.memories) for one in series.find([memory(key) for key in keys])}


def numbered(template):
    return [template.format(n=n, word=word) for n, word in enumerate(["ui", "db", "ci", "api"], 1)]


@pytest.mark.parametrize(
    ("template", "pattern"),
    [
        ("auto-review-round-pr53{n}", "auto-review-round-*"),
        ("session-2026-03-0{n}-{word}", "session-*"),
        ("sessions/2026-03-0{n}T10-15-{word}", "sessions/*"),
        ("review-round-{n}-{word}", "review-round-*"),
        ("findings_wave{n}", "findings_wave*"),
        ("run-ab3f9{n}c", "run-*"),
        ("run-ab3f9{n}c0-1b2c-4d5e-a6f7-0123456789ab", "run-*"),
        ("s3-sync-round-{n}", "s3-sync-round-*"),
        ("2026-03-0{n}", "????-??-??"),
        ("회의-{n}차", "회의-*"),
    ],
)
def test_names_that_differ_in_a_number_are_a_series(template, pattern):
    assert patterns(numbered(template)) == {pattern: 4}
    assert patterns(numbered(template)[:3]) == {}


@pytest.mark.parametrize(
    "template",
    [
        "feedback_{word}",
        "project_auth_{word}",
        "project_40{n}_{word}",
        "feedback_2026_03_0{n}_{word}",
        "0{n}-{word}",
        "2026-03-0{n}-{word}",
        "api-v2-{word}",
        "issue-1{n}-{word}",
        "project_phase{n}_{word}_status",
        "feedback_pr_review_10{n}",
        "{word}-bug-52{n}",
        "use-{n}-spaces-in-every-file-of-the-{word}",
    ],
)
def test_a_shared_type_or_topic_is_no_series(template):
    assert patterns(numbered(template)) == {}


def test_a_series_stays_in_one_store():
    assert not series.find([memory(f"round-{n}", store=f"store{n % 2}") for n in range(6)])


def test_a_memory_is_in_one_series():
    keys = [f"sprint-{sprint}-day-{day}" for sprint in range(3) for day in range(4)]
    assert patterns(keys) == {"sprint-*day*": 12}


def test_members_come_newest_first_and_then_by_number():
    (found,) = series.find([memory("round-1", 5), *(memory(f"round-{n}") for n in (9, 10, 2))])
    assert [one.key for one in found.memories] == ["round-1", "round-10", "round-9", "round-2"]


@pytest.mark.parametrize("unit", ["a", "1", "a1", "1-", "a-", "a-1-", "1t"])
def test_a_long_name_takes_linear_time(unit):
    assert_linear(lambda key: series.find([memory(key)]), "x-", unit, "zz")


def test_many_memories_take_linear_time():
    assert_linear(lambda text: patterns(f"round-{n}" for n in range(len(text))), "", "a", size=500)
