import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from helpers import (
    TOKEN,
    git,
    lore,
    lore_json,
    names,
    new_repository,
    note,
    run,
    snapshot,
    store_of,
    write,
)

from lore_hooks.agents import shared
from lore_hooks.project import open_project
from lore_hooks.util import files, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import copies, index
from lore_hooks.writer import write as writer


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

    index.edit(shared.writable_store(open_project()), change)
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


def forgotten(name):
    """The path of the copy that forgetting a new memory leaves."""
    lore("remember", name, "-d", "ours", "Ours.")
    return shlex.split(lore("forget", name).stdout.rpartition("back: ")[2])[2]


def test_a_copy_goes_back_to_its_own_project(store, tmp_path):
    copy = forgotten("db")
    other = new_repository(tmp_path / "other")
    theirs = note(store_of(other), "db", "Theirs.")
    lore("restore", copy, cwd=other)
    assert "Ours." in (store / "db.md").read_text()
    assert "Theirs." in theirs.read_text()
    lore("restore", copy, "--project", other)
    assert "Ours." in theirs.read_text()


def test_a_copy_of_format_1_is_restored_only_in_its_project(repo, store, home, tmp_path):
    copy = Path(forgotten("db"))
    owner = copy.parents[1].rename(copy.parents[2] / f"widget-{text.digest(str(repo))[:8]}")
    copy = owner / copy.parent.name / copy.name
    (home / ".local/state/lore/projects.toml").unlink()
    other = new_repository(tmp_path / "other")
    assert "another project, widget" in lore("restore", copy, cwd=other, status=1).stderr
    assert not store_of(other).exists()
    lore("restore", copy)
    assert names() == ["db"]


def test_a_copy_follows_a_moved_repository(repo, tmp_path):
    copy = forgotten("db")
    moved = repo.rename(tmp_path / "moved")
    assert "--project" in lore("restore", copy, cwd=tmp_path, status=1).stderr
    lore("restore", copy, cwd=moved)
    assert names(cwd=moved) == ["db"]


@pytest.mark.parametrize("secret", [TOKEN, "postgres://app:S3cr3tPassw0rdXyZ9q@db/app"])
def test_a_shortened_pointer_holds_no_part_of_a_secret(store, secret):
    for length in range(110, 145, 5):
        writer.save(open_project(), f"n{length}", f"{'x' * length} {secret}", None, "Body")
    for shown in ((store / "MEMORY.md").read_text(), lore("context").stdout):
        assert "S3c" not in shown
        assert TOKEN[:7] not in shown


def test_a_note_that_changes_in_mid_write_is_not_overwritten(store, monkeypatch):
    path = note(store, "fact", "Old")
    monkeypatch.setattr(copies, "keep", lambda *_: note(store, "fact", "Theirs"))
    with pytest.raises(LoreError, match="changed meanwhile"):
        writer.save(open_project(), "fact", None, None, "Ours")
    assert "Theirs" in path.read_text()


def test_a_new_pointer_is_appended_to_the_file_that_an_agent_has_open(store):
    path = write(store / "MEMORY.md", "first\n")
    with path.open("a") as agent:
        lore("remember", "a", "-d", "d", "x")
        agent.write("theirs\n")
    assert path.read_text() == "first\n- [a](a.md) — d\ntheirs\n"


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_line_appended_as_the_index_is_replaced_survives(store, monkeypatch, moment):
    path = write(store / "MEMORY.md", "first\nold\n")
    move = files._move

    def racing(*arguments):
        with path.open("a", buffering=1) as agent:
            if moment == "before":
                agent.write("theirs\n")
            move(*arguments)
            if moment == "after":
                agent.write("theirs\n")

    monkeypatch.setattr(files, "_move", racing)
    index.edit(shared.writable_store(open_project()), lambda lines: lines[:1])
    assert path.read_text() == "first\ntheirs\n"


def test_an_index_that_is_rewritten_at_the_last_moment_is_read_again(store, monkeypatch):
    path = write(store / "MEMORY.md", "first\nold\n")
    rewrites = ["theirs\nold\n"]
    monkeypatch.setattr(os, "fsync", lambda _: rewrites and write(path, rewrites.pop()))
    index.edit(shared.writable_store(open_project()), lambda lines: lines[:1])
    assert path.read_text() == "theirs\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write as another user")
def test_root_leaves_a_users_files_theirs(repo, store, home, tmp_path):
    note(store, "a")
    write(store / "MEMORY.md", "- [a](a.md) — old\n")
    run("chown", "-R", "4321:4321", tmp_path)
    lore("remember", "a", "-d", "new", "New")
    lore("remember", "sub/b", "-d", "new", "New")
    lore("config", "set", "commit.show", "off")
    lore("config", "set", "--global", "commit.show", "off")
    assert names() == ["a", "b"]
    owners = {(path.lstat().st_uid, path.lstat().st_gid) for path in tmp_path.rglob("*")}
    assert owners == {(4321, 4321)}


def test_a_diff_of_a_long_note_shows_only_what_changed(store):
    note(store, "long", "".join(f"line {number}\n" for number in range(2000)))
    shown = lore("remember", "long", "-d", "new", "").stdout
    assert "@@ -1,8 +1,9 @@\n ---\n name: long\n-description" in shown
    assert "line 99" not in shown


@pytest.mark.parametrize(
    ("name", "after"),
    [
        ("a", "- [B](b.md) — two; [C](c.md) — three"),
        ("b", "- [A](a.md) — one; [C](c.md) — three"),
        ("c", "- [A](a.md) — one; [B](b.md) — two"),
    ],
)
def test_a_forgotten_link_takes_its_own_words_from_a_shared_line(store, name, after):
    note(store, name)
    path = write(store / "MEMORY.md", "- [A](a.md) — one; [B](b.md) — two; [C](c.md) — three")
    lore("forget", name)
    assert path.read_text() == after


def test_no_mask_is_written_into_the_index(store):
    lore("remember", "a", "-d", f"Use {TOKEN}", "x")
    assert (store / "MEMORY.md").read_text() == f"- [a](a.md) — Use {TOKEN}\n"
