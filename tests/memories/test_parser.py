"""A memory file's encoding, frontmatter and body."""

import pytest

from lore_hooks.memories import parser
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
        *(CLEAN.encode(codec) for codec in ("utf-16", "utf-32", "cp1252")),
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


def test_odd_keys_and_names():
    found = parse("---\ndescription: real\n$schema: a\n2fa: b\ntype: user\n---\n2 GB", "memory")
    assert (found.description, found.type) == ("real", "user")
