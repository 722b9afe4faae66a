"""The lines of `MEMORY.md`: pointers, headings and facts."""

import os

import pytest
from helpers import lore, write, write_memory

from lore_hooks.memories import parser, pointers
from lore_hooks.util import encoding


def parse(data, key="stem"):
    data = data if isinstance(data, bytes) else data.encode()
    return parser.parse(key, encoding.decode(data), guess=False)


POINTERS = """\
<!-- a comment
over two lines -->
# Index

- [A](a.md) — dash
* **[B [1]](sub/b%20c.md)**: colon
  and wrapped
1. [C](./c.MD#part) - hyphen
- `d.md` — bare

| File | Hook |
|---|---|
| [E](e.md) | table |
"""


def test_pointer_forms():
    assert [(p.key, p.title, p.summary) for p in pointers.find_pointers(POINTERS.split("\n"))] == [
        ("a", "A", "dash"),
        ("sub/b c", "B [1]", "colon and wrapped"),
        ("c", "C", "hyphen"),
        ("d", "", "bare"),
        ("e", "E", "table"),
    ]


def test_the_index_is_a_memory_only_with_facts_of_its_own():
    assert parse(POINTERS, "MEMORY") is None
    assert parse(POINTERS + "- Run the tests with TZ=UTC.\n", "MEMORY").type == "index"


@pytest.mark.parametrize(
    "fact",
    [
        "- `docs/deploy.md`: never edit by hand",
        "- CHANGELOG.md - always update it",
        "- [CONTRIBUTING.md](../../CONTRIBUTING.md) is out of date",
        "**Never deploy on Friday**",
        "- Staging is on port 5544\n---",
        "<!-- never closed\nA fact.",
    ],
)
def test_a_doubtful_line_is_a_fact(fact):
    assert parse("**Heading**\n\n- [A](a.md)\n", "MEMORY") is None
    assert parse(f"**Heading**\n\n- [A](a.md)\n\n{fact}\n", "MEMORY").type == "index"


@pytest.mark.parametrize(
    ("line", "summaries"),
    [
        ("- Tooling: [First](a.md) · [Second](b.md)", ("About a", "About b")),
        ("- [First](a.md) · [Second](b.md)", ("About a", "About b")),
        ("- [First](a.md), [Second](b.md) — both matter", ("About a", "About b")),
        ("- [First](a.md) — one; [Second](b.md) — two", ("one", "two")),
        ("- **Tooling:** [First](a.md): one | [Second](b.md)", ("one", "About b")),
        ("- [First](a.md) — one. [Second](b.md) — two", ("one.", "two")),
        ("- [First](a.md) — see [B](b.md)\n- [Second](b.md) — two", ("see [B](b.md)", "two")),
    ],
)
def test_links_on_one_line_keep_their_own_descriptions(store, line, summaries):
    os.utime(write_memory(store, "a"), (0, 2))
    os.utime(write_memory(store, "b"), (0, 1))
    write(store / "MEMORY.md", line)
    shown = [row for row in lore("context").stdout.splitlines() if row.startswith(("- [a", "- [b"))]
    shown = [row.removesuffix(" (1970-01-01)") for row in shown]
    assert shown == [f"- [a] First — {summaries[0]}", f"- [b] Second — {summaries[1]}"]


def test_a_label_and_its_links_are_no_fact():
    assert parse("- Tooling: [First](a.md) · [Second](b.md)", "MEMORY") is None
    assert parse("- Tooling: [First](a.md) · [Second](b.md), never on Friday", "MEMORY")
