import pytest
from helpers import lore, lore_json, names, stage, write, write_memory

from lore_hooks.memories import parser


def is_superseded(head, body="A fact."):
    return parser.parse("a", f"---\nname: a\n{head}\n---\n{body}").is_superseded


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("description: SUPERSEDED by [[b]]", ""),
        ("description: Use port 80 (superseded)", ""),
        ("description: Use port 80; superseded 2026-03-01", ""),
        ("status: deprecated", ""),
        ("metadata:\n  superseded_by: b", ""),
        ("", "> ⚠️ **Superseded** on 1 March: see [[b]]."),
        ("", "# Plan\n\n**Status:** outdated"),
        ("", "One.\nTwo.\nThree.\nThis plan is no longer valid."),
    ],
)
def test_a_memory_that_calls_itself_superseded(head, body):
    assert is_superseded(head, body)


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("description: Never use request (obsolete); use fetch", ""),
        ("type: feedback\ndescription: 'Deprecated: never call the v1 client'", ""),
        ("description: Supersedes the old plan", ""),
        ("description: Deprecated APIs to avoid", ""),
        ("description: The old host is deprecated", ""),
        ("status: active", "The v1 client was superseded by v2."),
        ("", "- Deprecated: `old()`\n- Current: `new()`"),
        ("", "One.\nTwo.\nThree.\n\n## Obsolete\n- v1"),
    ],
)
def test_a_memory_that_speaks_of_something_else(head, body):
    assert not is_superseded(head, body)


@pytest.fixture
def two(store):
    write_memory(store, "queue-limit", "Queue limit: src/queue.py", "SUPERSEDED: queue limit is 5")
    write_memory(store, "later", "We raised the limit of the queue in src/queue.py to 9, at last.")


def test_it_ranks_last_in_a_search_and_among_reminders(repo, two):
    assert names("search", "queue limit") == ["later", "queue-limit"]
    stage(repo, {"src/queue.py": ""})
    assert names("relevant", "src/queue.py") == ["later", "queue-limit"]


def test_it_is_set_aside_in_the_brief_and_at_start_up(store, two):
    write(store / "MEMORY.md", "")
    assert [one["name"] for one in lore_json("brief")["other"]["memories"]] == ["queue-limit"]
    assert "May be out of date: it calls itself superseded" in lore("brief").stdout
    assert "The rest:\n- [queue-limit]" in lore("context").stdout
