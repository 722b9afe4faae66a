"""What a write does to `MEMORY.md`."""

import pytest
from helpers import (
    TOKEN,
    lore,
    snapshot,
    write,
    write_memory,
)

from lore_hooks.memories import pointers
from lore_hooks.project import open_project
from lore_hooks.writer import saving


@pytest.mark.parametrize(
    "data",
    [
        b"- [A](a.md)",
        b"a\r\nb\r\n\r\n",
        b"\xef\xbb\xbf# I\n",
        "# Í\r\n".encode("utf-16"),
        b"\xe9\r",
    ],
)
def test_saving_and_forgetting_leaves_the_store_as_it_was(store, data):
    write_memory(store, "a")
    write(store / "MEMORY.md", data)
    before = snapshot(store)
    lore("remember", "new [1]", "-d", "é", "Body")
    assert "[new [1]] — é" in lore("context").stdout
    lore("forget", "new [1]")
    assert snapshot(store) == before


@pytest.mark.parametrize("filler", ["x\n" * 200, "x" * 25_000 + "\n"], ids=["lines", "bytes"])
def test_warns_when_claude_code_will_not_load_the_pointer(store, filler):
    write(store / "MEMORY.md", filler)
    assert "past the 200 lines" in lore("remember", "late", "-d", "d", "x").stderr


def test_what_shares_a_line_with_a_pointer_is_kept(store):
    for name in "abcde":
        write_memory(store, name)
    before = [
        "- [A](a.md), [B](b.md) — never on Friday",
        "- [C](c.md) — handwritten",
        "  and continued",
        "| [D](d.md) | old | a third column |",
        "- Deploys: see [[e]]",
    ]
    path = write(store / "MEMORY.md", "\n".join(before))
    for name in "abcde":
        lore("remember", name, "-d", "new", "")
    assert path.read_text().split("\n") == before
    lore("forget", "a")
    lore("forget", "e")
    after = ["- A, [B](b.md) — never on Friday", *before[1:4], "- Deploys: see e"]
    assert path.read_text().split("\n") == after


@pytest.mark.parametrize("secret", [TOKEN, "postgres://app:S3cr3tPassw0rdXyZ9q@db/app"])
def test_a_shortened_pointer_holds_no_part_of_a_secret(store, secret):
    for length in range(110, 145, 5):
        saving.save(open_project(), f"n{length}", f"{'x' * length} {secret}", None, "Body")
    for shown in ((store / "MEMORY.md").read_text(), lore("context").stdout):
        assert "S3c" not in shown
        assert TOKEN[:7] not in shown


@pytest.mark.parametrize(
    ("name", "after"),
    [
        ("a", "- [B](b.md) — two; [C](c.md) — three"),
        ("b", "- [A](a.md) — one; [C](c.md) — three"),
        ("c", "- [A](a.md) — one; [B](b.md) — two"),
    ],
)
def test_a_forgotten_link_takes_its_own_words_from_a_shared_line(store, name, after):
    write_memory(store, name)
    path = write(store / "MEMORY.md", "- [A](a.md) — one; [B](b.md) — two; [C](c.md) — three")
    lore("forget", name)
    assert path.read_text() == after


def test_no_mask_is_written_into_the_index(store):
    lore("remember", "a", "-d", f"Use {TOKEN}", "x")
    assert (store / "MEMORY.md").read_text() == f"- [a](a.md) — Use {TOKEN}\n"


def test_no_break_spaces_separate_a_pointer_from_its_summary(store):
    write_memory(store, "a")
    path = write(store / "MEMORY.md", "-\xa0[A](a.md)\xa0—\xa0Old\n")
    lore("remember", "a", "-d", "New", "")
    assert path.read_text() == "-\xa0[A](a.md)\xa0—\xa0New\n"
    line = "- [A](a.md) — One [B](b.md) — Two".replace(" ", "\xa0")
    assert pointers.wordings([line]) == {"a": ("A", "One"), "b": ("B", "Two")}


def test_pointers_in_windows_1252_are_found(store):
    write_memory(store, "a")
    write_memory(store, "café")
    path = write(store / "MEMORY.md", "- [Á](a.md) — Old\n- [C](café.md) — Old\n".encode("cp1252"))
    lore("remember", "a", "-d", "New", "")
    lore("forget", "café")
    assert path.read_bytes() == "- [Á](a.md) — New\n".encode("cp1252")


def test_a_link_in_prose_keeps_its_title_in_windows_1252(store):
    write_memory(store, "a")
    path = write(store / "MEMORY.md", "See [Café](a.md) first.\n".encode("cp1252"))
    lore("forget", "a")
    assert path.read_bytes() == "See Café first.\n".encode("cp1252")
