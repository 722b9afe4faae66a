"""Saving and forgetting a memory, and what is refused."""

import os
import shlex

import pytest
import yaml
from helpers import (
    git,
    lore,
    lore_json,
    names,
    run,
    snapshot,
    write,
    write_memory,
)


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
    write_memory(store, "fact", "Kept.")
    lore("remember", "fact", "-d", "new", "")
    assert lore_json("show", "fact")["content"] == "Kept."
    assert "nothing to save" in lore("remember", "fact", "-d", "", "", status=1).stderr


def test_links_stay_links(store, tmp_path):
    store.mkdir(parents=True)
    (store / "fact.md").symlink_to(real := write_memory(tmp_path / "dotfiles", "fact"))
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


@pytest.mark.parametrize(
    "head", ["metadata:project", "metadata:\n odd: 1\n  type: project\n type:"]
)
def test_broken_frontmatter_is_edited_rightly_or_not_at_all(store, head):
    before = write(store / "a.md", f"---\n{head}\n---\nBody\n").read_bytes()
    if lore("remember", "a", "-d", "d", "--type", "user", "", status=None).returncode:
        assert (store / "a.md").read_bytes() == before
    else:
        assert lore_json("show", "a")["memory_type"] == "user"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write as another user")
def test_root_leaves_a_users_files_theirs(repo, store, home, tmp_path):
    write_memory(store, "a")
    write(store / "MEMORY.md", "- [a](a.md) — old\n")
    run("chown", "-R", "4321:4321", tmp_path)
    lore("remember", "a", "-d", "new", "New")
    lore("remember", "sub/b", "-d", "new", "New")
    lore("config", "set", "commit.show", "off")
    lore("config", "set", "--global", "commit.show", "off")
    assert names() == ["a", "b"]
    owners = {(path.lstat().st_uid, path.lstat().st_gid) for path in tmp_path.rglob("*")}
    assert owners == {(4321, 4321)}


def test_a_diff_of_a_long_memory_shows_only_what_changed(store):
    write_memory(store, "long", "".join(f"line {number}\n" for number in range(2000)))
    shown = lore("remember", "long", "-d", "new", "").stdout
    assert "@@ -1,8 +1,9 @@\n ---\n name: long\n-description" in shown
    assert "line 99" not in shown
