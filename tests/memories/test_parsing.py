import os

import pytest
from helpers import lore, lore_json, names, note, write

from lore_hooks.memories import parser, pointers, scanner
from lore_hooks.util import encoding

CLEAN = (
    "---\nname: Café\ndescription: It’s “on”\nmetadata:\n  type: feedback\n---\n\nOne.\n  Two.\n"
)


def parse(data, key="stem"):
    data = data if isinstance(data, bytes) else data.encode()
    return parser.parse(key, encoding.decode(data), guess=False)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(
            CLEAN.encode(codec)
            for codec in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        CLEAN.encode().replace("é".encode(), b"\xe9"),
        "\n" * 40 + CLEAN,
        CLEAN.replace("name:", "Name:").replace("  type", "\tType"),
        CLEAN.replace("---\n", "---  \n"),
        CLEAN.replace("metadata:\n  type", "type"),
        CLEAN.replace("\n  type: feedback", " {type: feedback}"),
        CLEAN.replace("metadata:", "type: old\n# a comment\nmetadata:"),
    ],
)
def test_files_as_people_save_them(data):
    found = parse(data)
    assert (found.name, found.description, found.type) == ("Café", "It’s “on”", "feedback")
    assert found.content == "One.\n  Two."


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Deploy: blue slot", "Deploy: blue slot"),
        ("Why PR #12 retries", "Why PR #12 retries"),
        ("#12 is open", "#12 is open"),
        ("2026-01-05", "2026-01-05"),
        ("no", "no"),
        ("1.10", "1.10"),
        ("[WIP] *not* done", "[WIP] *not* done"),
        ('"a \\"b\\" \\u00e9 \\ud83d\\ude00"', 'a "b" é 😀'),
        ("'it''s'", "it's"),
        ('"quoted" # comment', "quoted"),
        ('"Foo" is a word', '"Foo" is a word'),
        ('"this" or "that"', '"this" or "that"'),
        ('"He said "hi" twice"', 'He said "hi" twice'),
        ('"in C:\\Users\\me"', "in C:\\Users\\me"),
        (">-\n  folded: one\n  two", "folded: one two"),
        ("|\n  one\n  # two", "one\n# two"),
        ("wrapped\n  onto: two", "wrapped onto: two"),
        ('\n  "next line"', "next line"),
        ("", None),
    ],
)
def test_values_come_out_as_meant(written, meant):
    found = parse(f"---\ndescription: {written}\nname: {written}\n---\nBody")
    assert (found.description, found.name) == (meant, meant or "stem")


@pytest.mark.parametrize(("filler", "name"), [(27, "inside"), (28, "stem")])
def test_the_closing_line_must_be_within_thirty(filler, name):
    assert parse("\n\n---\nname: inside\n" + "key: value\n" * filler + "---\nBody").name == name


def test_prose_between_rules_is_body():
    assert parse("---\nJust some prose.\n---\nMore").content == "---\nJust some prose.\n---\nMore"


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
    assert [(p.key, p.title, p.summary) for p in pointers.find(POINTERS.split("\n"))] == [
        ("a", "A", "dash"),
        ("sub/b c", "B [1]", "colon and wrapped"),
        ("c", "C", "hyphen"),
        ("d", "", "bare"),
        ("e", "E", "table"),
    ]


def test_the_index_is_a_memory_only_with_facts_of_its_own():
    assert parse(POINTERS, "MEMORY") is None
    assert parse(POINTERS + "- Run the tests with TZ=UTC.\n", "MEMORY").type == "index"


def test_every_markdown_file_is_listed(store):
    for name in ("a.md", "a.MD", "deep/er/b.md", "c.txt"):
        write(store / name, "Text")
    ids = {memory["id"].removeprefix("claude-code:") for memory in lore_json("memories")}
    assert ids == {"a", "a.MD", "deep/er/b"}


BAD_FILES = {
    "binary": lambda path: write(path, bytes(range(256))),
    "fifo": os.mkfifo,
    "dangling": lambda path: path.symlink_to("nowhere"),
    "looping": lambda path: path.symlink_to(path.name),
    "folder loop": lambda path: path.symlink_to("."),
    "huge": lambda path: write(path, "x" * (2**21 + 1)),
    "nested": lambda path: write(path, f"---\nname: {'[' * 5000}{']' * 5000}\n---\n"),
    "nested metadata": lambda path: write(path, f"---\nmetadata:\n  a: {'{a: ' * 5000}\n---\n"),
    "unreadable": lambda path: path.symlink_to("/proc/self/mem"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_one_bad_file_costs_one_warning(store, kind):
    note(store, "good")
    BAD_FILES[kind](store / "bad.md")
    for _ in range(2):
        done = lore("memories", "--brief")
        (warning,) = done.stderr.splitlines()
        assert "bad.md" in warning
        assert done.stdout.splitlines()[2:] == ["good [project]  About good"]


def test_a_file_gone_in_mid_scan(store, monkeypatch):
    from lore_hooks import recall
    from lore_hooks.project import open_project

    note(store, "good")
    gone, scan = note(store, "gone"), scanner.scan
    monkeypatch.setattr(scanner, "scan", lambda *a: (scan(*a), gone.unlink())[0])
    project = open_project()
    assert [memory.name for memory in recall.memories(project)] == ["good"]
    assert project.warnings == [f"skipped {gone}: No such file or directory"]


def test_a_huge_store_is_refused(store):
    store.mkdir(parents=True)
    for number in range(20_001):
        (store / f"{number}.md").touch()
    assert "over 20,000 files" in lore("memories", status=1).stderr


def test_a_store_that_is_a_link(store, tmp_path):
    note(tmp_path / "dotfiles", "linked")
    store.parent.mkdir(parents=True)
    store.symlink_to(tmp_path / "dotfiles")
    assert names() == ["linked"]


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


def test_odd_keys_and_names():
    found = parse("---\ndescription: real\n$schema: a\n2fa: b\ntype: user\n---\n2 GB", "memory")
    assert (found.description, found.type) == ("real", "user")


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
    os.utime(note(store, "a"), (0, 2))
    os.utime(note(store, "b"), (0, 1))
    write(store / "MEMORY.md", line)
    shown = [row for row in lore("context").stdout.splitlines() if row.startswith(("- [a", "- [b"))]
    assert shown == [f"- [a] First — {summaries[0]}", f"- [b] Second — {summaries[1]}"]


def test_a_label_and_its_links_are_no_fact():
    assert parse("- Tooling: [First](a.md) · [Second](b.md)", "MEMORY") is None
    assert parse("- Tooling: [First](a.md) · [Second](b.md), never on Friday", "MEMORY")
