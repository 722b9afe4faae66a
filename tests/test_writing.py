import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from helpers import git, lore, lore_json, names, note, run, snapshot, write

from lore_hooks.project import open_project
from lore_hooks.writer import index, paths


def undo(done):
    run(*shlex.split(done.stdout.rpartition("back: ")[2]))


def test_a_new_memory(store):
    git("switch", "-c", "feat/x")
    description = 'Deploy: "blue" #1\nnext'
    done = lore("remember", "Auth flow", "-d", description, "--type", "feedback", stdin="Body.\n")
    assert done.stdout.endswith("\n\nBody.\n")
    _, head, body = (store / "auth-flow.md").read_text().split("---\n")
    fields = yaml.safe_load(head)
    assert fields["metadata"].pop("modified").year >= 2025
    assert (fields, body) == (
        {
            "name": "Auth flow",
            "description": description,
            "metadata": {"node_type": "memory", "type": "feedback"},
        },
        "\nBody.\n",
    )
    pointer = '- [Auth flow](auth-flow.md) — Deploy: "blue" #1 next\n'
    assert (store / "MEMORY.md").read_text() == pointer
    assert lore_json("show", "auth-flow")["branch"] == "feat/x"


def test_an_update_keeps_what_is_not_lores(store):
    old = "---\r\nname: A fact\r\n# why\r\ndescription: >\r\n  old\r\ntags: [a]\r\ntype: user\r\n---\r\nOld\r\n"  # noqa: E501
    path = write(store / "fact.md", old)
    write(store / "MEMORY.md", b"# caf\xe9\r\n* [My title](fact.md): old\r\nmixed\n")
    done = lore("remember", "A fact", "-d", "new", "New")
    assert "-Old\n" in done.stdout
    assert "+New\n" in done.stdout
    assert path.read_bytes().decode() == old.replace(">\r\n  old", "new").replace("Old", "\r\nNew")
    assert (
        store / "MEMORY.md"
    ).read_bytes() == b"# caf\xe9\r\n* [My title](fact.md): new\r\nmixed\n"
    undo(done)
    assert path.read_bytes().decode() == old


def test_remember_never_deletes(store):
    note(store, "fact", "Kept.")
    lore("remember", "fact", "-d", "new", "")
    assert lore_json("show", "fact")["content"] == "Kept."
    assert "nothing to save" in lore("remember", "fact", "-d", "", "", status=1).stderr


def test_forget_can_be_undone(store):
    lore("remember", "sub/fact", "-d", "one", "Body")
    before = snapshot(store)
    done = lore("forget", "fact")
    assert snapshot(store) == {}
    undo(done)
    assert snapshot(store) == before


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
    note(store, "a")
    write(store / "MEMORY.md", data)
    before = snapshot(store)
    lore("remember", "new [1]", "-d", "é", "Body")
    assert "new [1] — é" in lore("context").stdout
    lore("forget", "new [1]")
    assert snapshot(store) == before


def test_links_stay_links(store, tmp_path):
    store.mkdir(parents=True)
    (store / "fact.md").symlink_to(real := note(tmp_path / "dotfiles", "fact"))
    (store / "MEMORY.md").symlink_to(real_index := write(tmp_path / "dotfiles/index", ""))
    lore("remember", "fact", "-d", "new", "Through the link")
    assert "Through the link" in real.read_text()
    assert "fact.md" in real_index.read_text()
    lore("forget", "fact")
    assert (real.exists(), [path.is_symlink() for path in store.iterdir()]) == (True, [True])


@pytest.mark.parametrize(
    ("name", "body", "error"),
    [
        ("../out", "x", "inside the store"),
        ("/tmp/out", "x", "inside the store"),
        ("a\\b", "x", "inside the store"),
        ("", "x", "inside the store"),
        ("link/out", "x", "leaves the store"),
        ("MEMORY", "x", "index"),
        ("claude-code:memory.md", "x", "index"),
        ("codex:task", "x", "another store"),
        ("a", "x" * 100_001, "over 100,000 bytes"),
        ("a", "key [lore masked: API key]", "real value"),
        ("binary", "x", "exists"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_change_nothing(store, tmp_path, name, body, error):
    write(store / "binary.md", b"\0")
    (tmp_path / "outside").mkdir()
    (store / "link").symlink_to(tmp_path / "outside")
    before = snapshot(store.parent), snapshot(tmp_path / "outside")
    assert error in lore("remember", name, "-d", "d", stdin=body, status=1).stderr
    assert (snapshot(store.parent), snapshot(tmp_path / "outside")) == before


def test_a_refusal_does_not_create_the_store(store):
    lore("forget", "nothing", status=1)
    assert not store.parent.exists()


def test_nothing_is_overwritten_without_a_copy(store, home):
    path = note(store, "fact", "Old")
    write(home / ".local", "a file")
    assert "no copy" in lore("remember", "fact", "-d", "d", "New", status=1).stderr
    assert "Old" in path.read_text()


@pytest.mark.parametrize("filler", ["x\n" * 200, "x" * 25_000 + "\n"], ids=["lines", "bytes"])
def test_warns_when_claude_code_will_not_load_the_pointer(store, filler):
    write(store / "MEMORY.md", filler)
    assert "past the 200 lines" in lore("remember", "late", "-d", "d", "x").stderr


def test_twenty_writers_lose_nothing(store):
    wanted = [f"n{number:02}" for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda name: lore("remember", name, "-d", "d", "x"), wanted))
    assert names() == wanted
    assert len((store / "MEMORY.md").read_text().splitlines()) == 20
    assert len(list(store.iterdir())) == 21


def test_an_edit_by_claude_code_in_mid_write_survives(store):
    path = write(store / "MEMORY.md", "first\n")

    def change(lines):
        if "theirs" not in lines:
            write(path, "first\ntheirs\n")
        return [*lines, "ours"]

    index.edit(paths.writable_store(open_project()), change)
    assert path.read_text() == "first\ntheirs\nours\n"


def test_what_shares_a_line_with_a_pointer_is_kept(store):
    for name in "abcde":
        note(store, name)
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


def test_restoring_brings_back_the_pointer_and_the_mode(store):
    note(store, "a").chmod(0o600)
    before = "# Top\n- [Mine](a.md) — my words\n  and more\n- [Z](z.md)\n"
    path = write(store / "MEMORY.md", before)
    done = lore("forget", "a")
    lore("remember", "later", "-d", "d", "x")
    undo(done)
    assert path.read_text() == before + "- [later](later.md) — d\n"
    assert (store / "a.md").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "head", ["metadata:project", "metadata:\n odd: 1\n  type: project\n type:"]
)
def test_broken_frontmatter_is_edited_rightly_or_not_at_all(store, head):
    before = write(store / "a.md", f"---\n{head}\n---\nBody\n").read_bytes()
    if lore("remember", "a", "-d", "d", "--type", "user", "", status=None).returncode:
        assert (store / "a.md").read_bytes() == before
    else:
        assert lore_json("show", "a")["memory_type"] == "user"
