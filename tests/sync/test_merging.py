import random

import pytest
from helpers import write

from lore_hooks.sync import index_merge, line_merge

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

    assert line_merge.merge(file(base), file(ours), file(theirs)) == file(merged)


def test_the_time_in_the_frontmatter_is_no_conflict_and_line_ends_stay():
    base = HEAD.format(1) + "a\nb\n"
    ours = (HEAD.format(2) + "A\nb\n").replace("\n", "\r\n")
    theirs = HEAD.format(3) + "a\nB\n"
    merged = line_merge.merge(base.encode(), ours.encode(), theirs.encode())
    assert merged.decode() == (HEAD.format(3) + "A\nB\n").replace("\n", "\r\n")


def test_two_new_descriptions_are_a_conflict():
    sides = [f"---\nname: a\n{line}---\n".encode() for line in ("", "d: x\n", "d: y\n")]
    assert line_merge.merge(*sides) is None


def test_index_lines_merge_by_what_they_point_to():
    base = ["# Notes", "- [a](a.md) — a", "- [b](b.md) — b", "- [c](c.md) — c"]
    ours = ["# Notes", "- [a](a.md) — ours", "- [c](c.md) — ours", "- [x](x.md)", "- [z](z.md)"]
    theirs = ["# Notes", "- [c](c.md) — theirs", "- [b](b.md) — b", "- [z](z.md)", "- [y](y.md)"]
    assert index_merge.merge(base, ours, theirs, {"c.md": "c-2.md"}) == [
        "# Notes",
        "- [a](a.md) — ours",
        "- [c](c.md) — theirs",
        "- [c](c-2.md) — ours",
        "- [z](z.md)",
        "- [y](y.md)",
        "- [x](x.md)",
    ]


def index(words):
    """Each word is a line: `_` is blank, `~` a fence, `#A` a heading and `@a:x` a pointer."""

    def line(word):
        if word.startswith("@"):
            name, _, summary = word[1:].partition(":")
            return f"- [{name}]({name}.md) {summary}".rstrip()
        if word.startswith("#"):
            return word.replace(word.lstrip("#"), " " + word.lstrip("#"))
        return {"_": "", "~": "```"}.get(word, word.replace(">", "  "))

    return [line(word) for word in words.split()]


INDEX_CASES = [
    # Sections and code blocks stay whole, and repeated lines stay.
    ("#A ~ a ~", "#A ~ a ~ _ #O ~ o ~", "#T ~ t ~ _ #A ~ a ~", "#T ~ t ~ _ #A ~ a ~ _ #O ~ o ~"),
    ("#A a", "#A a _ #O ~ x ~", "#A a _ #T ~ x ~", "#A a _ #T ~ x ~ _ #O ~ x ~"),
    ("#A _ #B", "#A _ #O x _ #B", "#A _ #T x _ #B", "#A _ #T x _ #O x _ #B"),
    ("#A x #B x #C x", "#A #B x #C x", "#A x #B x #C x x", "#A #B x #C x x"),
    ("a", "a o x", "a t x", "a t x o x"),
    # A line stays under its heading.
    ("#A a", "#A a @o", "#A a _ #T t", "#A a @o _ #T t"),
    ("#A a", "#A a _ #O o", "#A a @t", "#A a @t _ #O o"),
    ("#A a", "#A a @o", "#A b _ #T t", "#A b @o _ #T t"),
    ("#A a", "#A a #N @o", "#A a #N @t", "#A a #N @t @o"),
    ("#A a #B b c", "#A a", "#A a #B b C", "#A a #B C"),
    ("#A a #B b", "#A a", "#A a #B b @t", "#A a #B @t"),
    ("#A a #B b", "#A a", "#A a #B b #T t", "#A a #T t"),
    ("#A a b c", "#A b o c", "#T", "#T #A o"),
    ("#A a b c", "#A a o b c", "#T c t", "#T o c t"),
    # Both changed one place.
    ("a b c", "a O c", "a T c", "a T O c"),
    ("~ a b ~", "~ A b ~", "~ a B ~", "~ A B ~"),
    ("~ a ~", "~ O ~", "~ T ~", "~ T ~ ~ O ~"),
    ("x ~ a b ~", "x", "x ~ a B ~", "x ~ a B ~"),
    ("a b", "a B x", "a b x", "a B x"),
    # Pointers.
    ("@a @b @c", "@a:o @b:o @x @c", "@a @b:t @c", "@a:o @b:t @b:o @x @c"),
    ("#A #B", "#A @x #B", "#A #B @x", "#A @x #B"),
    ("@x a b c d", "a b @x c d", "a b c d @x", "a b @x c d"),
    ("@x a b", "a b @x", "a b", "a b"),
    ("@x a b", "a b @x", "@x:new a b", "@x:new a b"),
    ("@x a @x", "a @x", "@x a", "a @x"),
    ("@x >one", "@x >one >two", "@x >one @t", "@x >one >two @t"),
    ("a ~ @x ~", "@x a ~ @x ~", "a ~ @x ~ @x", "@x a ~ @x ~"),
    # There is no common base.
    ("", "#O ~ o ~ x", "#T ~ t ~ x", "#T ~ t ~ x #O ~ o ~ x"),
    ("", "#M _ ##A @a @o _ ##O x", "#M _ ##T x _ ##A @t @a", "#M _ ##T x _ ##A @t @a @o _ ##O x"),
    ("", "#A ##N o", "#B ##N t", "#B ##N t #A ##N o"),
    ("", "Ours: x", "Theirs: x", "Theirs: x Ours: x"),
    ("", "O === x", "T === x", "T === x O === x"),
    ("", "a o x x", "a x x t", "a o x x t"),
    ("", "#O @x o", "#T @x", "#T @x #O o"),
]


@pytest.mark.parametrize(("base", "ours", "theirs", "merged"), INDEX_CASES)
def test_an_index_merges_as_text(base, ours, theirs, merged):
    base, ours, theirs, merged = map(index, (base, ours, theirs, merged))
    assert index_merge.merge(base, ours, theirs, {}) == merged
    # A sync that was cut short merges its own result with the remote's again.
    assert index_merge.merge(base, merged, theirs, {}) == merged


def test_the_users_diff_settings_do_not_change_a_merge(home, monkeypatch):
    settings = "[diff]\nexternal = false\ninterHunkContext = 9\n[color]\nui = always\n"
    write(home / ".gitconfig", settings)
    write(home / ".config/git/attributes", "* binary\n")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u5")
    sides = map(index, ("a b c d", "b c", "a b x c d"))
    assert index_merge.merge(*sides, {}) == index("b x c")


@pytest.mark.parametrize(("seed", "size"), list(enumerate([3, 8, 60] * 10 + [1500])))
def test_edits_to_different_sections_all_arrive_in_place(seed, size):
    chosen = random.Random(seed)

    def body(name):
        items = ["same", "same", "~ make ~", f"~ #comment _ {name} ~", f"@{name}", name]
        return " ".join(chosen.sample(items, chosen.randint(1, 4)))

    base, sides, merged = [], ([], []), []
    for at in range(size):
        old = f"##S{at} {body(f'old{at}')} _"
        edited = f"##S{at} {body(f'new{at}')} _"
        new = chosen.choice([old, edited, "", f"{old} ##N{at} {body(f'new{at}')} _"])
        # An untouched section follows, since a deletion beside an addition may be a renaming.
        untouched = f"##U{at} same _"
        editor = chosen.randrange(2)
        base += [old, untouched]
        sides[editor].extend([new, untouched])
        sides[1 - editor].extend([old, untouched])
        merged += [new, untouched]
    base, ours, theirs, merged = (index(" ".join(one)) for one in (base, *sides, merged))
    assert index_merge.merge(base, ours, theirs, {}) == merged
