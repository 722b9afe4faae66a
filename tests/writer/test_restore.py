"""Saved copies, and `lore restore`."""

import shlex
from pathlib import Path

from helpers import (
    lore,
    names,
    new_repository,
    run,
    snapshot,
    store_of,
    write,
    write_memory,
)

from lore_hooks.util import text


def undo(done):
    run(*shlex.split(done.stdout.rpartition("back: ")[2]))


def test_forget_can_be_undone(store):
    lore("remember", "sub/fact", "-d", "one", "Body")
    before = snapshot(store)
    done = lore("forget", "fact")
    assert snapshot(store) == {}
    undo(done)
    assert snapshot(store) == before


def test_nothing_is_overwritten_without_a_copy(store, home):
    path = write_memory(store, "fact", "Old")
    write(home / ".local", "a file")
    assert "no copy" in lore("remember", "fact", "-d", "d", "New", status=1).stderr
    assert "Old" in path.read_text()


def test_restoring_brings_back_the_pointer_and_the_mode(store):
    write_memory(store, "a").chmod(0o600)
    before = "# Top\n- [Mine](a.md) — my words\n  and more\n- [Z](z.md)\n"
    path = write(store / "MEMORY.md", before)
    done = lore("forget", "a")
    lore("remember", "later", "-d", "d", "x")
    undo(done)
    assert path.read_text() == before + "- [later](later.md) — d\n"
    assert (store / "a.md").stat().st_mode & 0o777 == 0o600


def forgotten(name):
    """The path of the copy that forgetting a new memory leaves, with the history off."""
    lore("config", "set", "--global", "history.days", "0")
    lore("remember", name, "-d", "ours", "Ours.")
    return shlex.split(lore("forget", name).stdout.rpartition("back: ")[2])[2]


def test_a_copy_goes_back_to_its_own_project(store, tmp_path):
    copy = forgotten("db")
    other = new_repository(tmp_path / "other")
    theirs = write_memory(store_of(other), "db", "Theirs.")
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
