import pytest

from lore_hooks.sync import indexes, lines

HEAD = "---\nname: a\nmetadata:\n  modified: {}\n---\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a b c", "A b c", "a B c", "A B c"),
        ("a b c", "b c", "a b c d", "b c d"),
        ("a b", "a b x", "a b y", "a b y x"),
        ("a b", "a b y x", "a b y", "a b y x"),
        ("a", "a x y", "a y x", "a y x x y"),
        ("a b c", "A B c", "A b C", "A B C"),
        ("a b c", "a X c", "a Y c", None),
        ("a b c", "a c", "a Y c", None),
        ("a b c d", "a d", "a b x c d", None),
    ],
)
def test_lines(base, ours, theirs, merged):
    def file(words):
        return words and "".join(word + "\n" for word in words.split()).encode()

    assert lines.merge(file(base), file(ours), file(theirs)) == file(merged)


def test_the_time_in_the_frontmatter_is_no_conflict_and_line_ends_stay():
    base = HEAD.format(1) + "a\nb\n"
    ours = (HEAD.format(2) + "A\nb\n").replace("\n", "\r\n")
    theirs = HEAD.format(3) + "a\nB\n"
    merged = lines.merge(base.encode(), ours.encode(), theirs.encode())
    assert merged.decode() == (HEAD.format(3) + "A\nB\n").replace("\n", "\r\n")


def test_two_new_descriptions_are_a_conflict():
    sides = [f"---\nname: a\n{line}---\n".encode() for line in ("", "d: x\n", "d: y\n")]
    assert lines.merge(*sides) is None


def test_index_lines_merge_by_what_they_point_to():
    base = ["# Notes", "- [a](a.md) — a", "- [b](b.md) — b", "- [c](c.md) — c"]
    ours = ["# Notes", "- [a](a.md) — ours", "- [c](c.md) — ours", "- [x](x.md)", "- [z](z.md)"]
    theirs = ["# Notes", "- [c](c.md) — theirs", "- [b](b.md) — b", "- [z](z.md)", "- [y](y.md)"]
    assert indexes.merge(base, ours, theirs, {"c.md": "c-2.md"}) == [
        "# Notes",
        "- [a](a.md) — ours",
        "- [c](c.md) — theirs",
        "- [c](c-2.md) — ours",
        "- [x](x.md)",
        "- [z](z.md)",
        "- [y](y.md)",
    ]
