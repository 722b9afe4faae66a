import pytest
from helpers import write

from lore_hooks.memories import pointers, scanner
from lore_hooks.memories.store import Store

LAST = "- [a](a.md)\n"


def store_with(folder, texts, **options):
    for name, text in texts.items():
        write(folder / name, text)
    return Store("claude-code", folder, "", **options)


def test_indexes_are_followed_through_subfolders_and_cycles(tmp_path):
    texts = {
        "MEMORY.md": "Databases are in [their own list](db/MEMORY.md).\n",
        "db/MEMORY.md": "- [Up](../MEMORY.md)\n- [More](deep/more.md)\n- [Again](loop/MEMORY.md)\n",
        "db/deep/more.md": "---\nname: more\n---\n- [A](../../a.md)\n- [B](b.md)\n- [C](db/c.md)\n"
        "- [Back](../MEMORY.md)\n- [Out](../../../out.md)\n",
        "a.md": "A fact.",
        "db/deep/b.md": "A fact.",
        "db/c.md": "A fact.",
        "../out.md": LAST,
    }
    store = store_with(tmp_path / "store", texts)
    (store.folder / "db/loop").symlink_to(".")
    indexes = pointers.index_files(store)
    assert list(indexes) == ["MEMORY.md", "db/MEMORY.md", "db/deep/more.md"]
    others = {"MEMORY", "db/MEMORY", "db/loop/MEMORY", "db/deep/more"}
    assert pointers.listed_in(store, indexes) - others == {"a", "db/deep/b", "db/c"}


@pytest.mark.parametrize(
    ("name", "text", "is_index"),
    [
        ("db.md", "# Databases\n\n- [A](a.md) — a fact\n", True),
        ("db.md", "Tools: [A](a.md), [B](b.md)\n", True),
        ("db.md", "- [[a]]\n", True),
        ("db-index.md", "All that is known about the databases, by topic.\n- [A](a.md)\n", True),
        ("db-index.md", "- [Gone](gone.md)\n", True),
        ("db.md", "The port is 5544, because the usual one is taken.\n- [[a]]\n", False),
        ("db.md", "See [A](a.md).\n", False),
        ("reading.md", "- [Setup](docs/setup.md)\n", False),
        (".trash/db-index.md", "- [A](../a.md)\n", False),
    ],
)
def test_a_memory_that_mentions_others_is_no_index(name, text, is_index, tmp_path):
    store = store_with(tmp_path, {"MEMORY.md": f"- [x]({name})\n", name: text, "a.md": "A fact."})
    assert (name in pointers.index_files(store)) == is_index


def test_no_index_is_read_through_a_link_out_of_a_working_tree(tmp_path):
    texts = {"MEMORY.md": "- [x](index.md)\n", "../outside.md": LAST}
    store = store_with(tmp_path / "store", texts)
    (store.folder / "index.md").symlink_to("../outside.md")
    assert list(pointers.index_files(store)) == ["MEMORY.md", "index.md"]
    assert list(pointers.index_files(store._replace(confined=True))) == ["MEMORY.md"]


@pytest.mark.parametrize(
    ("above", "is_loaded"),
    [
        ("x\n" * 199, True),
        ("x\n" * 200, False),
        ("\n\n" + "x\n" * 199, True),
        ("---\nname: index\n---\n" + "x\n" * 199, True),
        ("<!--\n" + "x\n" * 300 + "-->\n", True),
        ("<!-- x -->\r\n" * 300, True),
        ("x <!--" + "x" * 25_000 + "-->\n", True),
        ("<!--\n" + "x\n" * 300, False),
        ("```\n<!--\n" + "x\n" * 300 + "-->\n```\n", False),
        ("設" * (25_000 - len(LAST)) + "\n", True),
        ("設" * (25_001 - len(LAST)) + "\n", False),
        ("🙂" * 12_500 + "\n", False),
    ],
    ids=range(12),
)
def test_the_limit_counts_utf_16_units_outside_comments(above, is_loaded):
    lines = (above + LAST).splitlines(keepends=True)
    assert (pointers.loaded_lines(lines) == len(lines)) == is_loaded


def test_trash_and_version_folders_are_skipped(tmp_path):
    skipped = [".trash", ".Trash-1000", "db/.stversions", "$RECYCLE.BIN", ".sync/Archive"]
    kept = ["trash", "history", ".private"]
    store = store_with(tmp_path, {f"{folder}/a.md": "A fact." for folder in skipped + kept})
    assert {file.key for file in scanner.scan(store, pytest.fail)} == {f"{x}/a" for x in kept}
