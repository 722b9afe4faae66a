"""A purge erases one memory under all its names and everywhere, or says where it could not."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import BIN, lore, names, new_repository, run, write, write_memory
from history_helpers import events

from lore_hooks.history import database, versions
from lore_hooks.mirror import database as mirror_database
from lore_hooks.project import open_project
from lore_hooks.semantic import vectors
from lore_hooks.state import cues
from lore_hooks.util import text


def holding(home, word=b"zebra"):
    return [path for path in home.rglob("*") if path.is_file() and word in path.read_bytes()]


def rename(store, old, new):
    (store / f"{old}.md").rename(store / f"{new}.md")
    lore("memories")


@pytest.fixture
def leak(store):
    write_memory(store, "other")
    path = write_memory(store, "leak", "The key is zebra.", "A key")
    lore("memories")
    return path


@pytest.mark.parametrize(("purged", "kept"), [("copy", "leak"), ("leak", "copy")])
def test_a_copy_is_another_memory(store, leak, purged, kept):
    shutil.copy(leak, store / "copy.md")
    lore("memories")
    write_memory(store, kept, "Corrections.")
    lore("forget", f"claude-code:{kept}")
    assert (
        f"{kept} has or had the same text"
        in lore("forget", f"claude-code:{purged}", "--purge").stderr
    )
    lore("restore", kept)
    assert "Corrections." in (store / f"{kept}.md").read_text()


@pytest.mark.parametrize("case", ["moved", "copy edited", "original restored"])
def test_a_copy_whose_original_was_deleted(store, leak, case):
    shutil.copy(leak, store / "copy.md")
    lore("memories")
    if case == "copy edited":
        write_memory(store, "copy", "Something else.")
    lore("forget", "claude-code:leak")
    if case == "original restored":
        lore("restore", "claude-code:leak")
    lore("forget", "claude-code:copy", "--purge")
    assert (("deleted", "leak") in events()) == (case != "moved")


def test_a_chain_of_renames_with_edits(home, store, leak):
    rename(store, "leak", "second")
    write_memory(store, "second", "Reworded.", "A key")
    lore("memories")
    write(store / "second.md", (store / "second.md").read_text().replace("second", "third"))
    rename(store, "second", "third")
    rename(store, "third", "leak")
    rename(store, "leak", "last")
    lore("forget", "last", "--purge")
    assert events() == [("added", "other")]
    assert holding(home) == []


@pytest.mark.parametrize(("purged", "kept"), [("moved", "leak"), ("leak", "moved")])
def test_a_name_that_was_used_again(store, leak, purged, kept):
    rename(store, "leak", "moved")
    write_memory(store, "leak", "Call a plumber.")
    write(store / "MEMORY.md", "- [Other](other.md)\n- [Leak](leak.md) — Plumbing\n")
    lore("forget", f"claude-code:{purged}", "--purge")
    assert (store / f"{kept}.md").exists()
    assert ("Plumbing" in (store / "MEMORY.md").read_text()) == (kept == "leak")
    changes = [change for change, _ in events("claude-code:leak")]
    assert changes == (["added"] if kept == "leak" else ["deleted", "added"])


def test_the_memory_that_had_an_earlier_name_first_stays(store, leak):
    lore("forget", "other")
    write_memory(store, "other", "A new one.")
    lore("memories")
    rename(store, "other", "moved")
    lore("forget", "moved", "--purge")
    lore("restore", "other")
    assert "A fact." in (store / "other.md").read_text()


def test_two_files_that_may_be_its_earlier_name_are_named(store, leak):
    shutil.copy(leak, store / "twin.md")
    lore("memories")
    leak.unlink()
    rename(store, "twin", "moved")
    assert lore("forget", "moved", "--purge").stderr.count("has or had the same text") == 2


@pytest.mark.parametrize("days", ["0", "90"])
def test_every_projects_caches_are_cleaned(home, repo, leak, tmp_path, days):
    lore("config", "set", "history.days", days)
    gadget = new_repository(tmp_path / "gadget")
    lore("link", repo, cwd=gadget)
    assert "leak" in names(cwd=gadget)
    lore("search", "key", "--all")
    linking = open_project(gadget)
    cues.put(linking.id, {"linked@widget:leak": cues.Cues("general", [], ["zebra"], [], "d")})
    for older in (
        mirror_database.path_for(linking, 3),
        mirror_database.first_version_path(str(gadget)),
    ):
        shutil.copy(mirror_database.path_for(linking), older)
    kept = {"unrelated": b"1"}
    path = vectors.path_for(linking)
    vectors.add(path, "model", kept | {text.digest(leak.read_bytes()): b"zebra"})
    lore("forget", "leak", "--purge")
    assert holding(home) == []
    assert vectors.read(path, "model") == kept
    assert names(cwd=gadget) == ["other"]


def test_its_pointer_goes_from_the_versions_of_a_linked_index(store, leak):
    write(store / "MEMORY.md", "- [Keys](keys/INDEX.md)\n")
    write(store / "keys/INDEX.md", "- [Leak](../leak.md) — zebra\n- [Other](../other.md) — fine\n")
    lore("forget", "leak", "--purge")
    with database.read_only(open_project()) as db:
        kept = b"".join(versions.read_data(db, one) for one in versions.all_versions(db))
    assert b"fine" in kept
    assert b"zebra" not in kept


def test_a_locked_mirror_is_deleted(home, leak):
    with closing(
        sqlite3.connect(mirror_database.path_for(open_project()), isolation_level=None)
    ) as db:
        db.execute("BEGIN EXCLUSIVE")
        lore("forget", "leak", "--purge")
        assert holding(home) == []


def test_every_place_that_cannot_be_cleaned_is_named(home, leak):
    project = open_project()
    cues.put(project.id, {"claude-code:leak": cues.Cues("general", [], ["zebra"], [], "d")})
    lore("search", "key", "--all")
    digest = text.digest(leak.read_bytes())
    vectors.add(vectors.path_for(project), "model", {digest: b"zebra"})
    folders = [home / ".cache/lore", cues.path_for(project.id).parent]
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or run(*unshare, "true", status=None).returncode:
        pytest.skip("needs a mount namespace")
    lines = 'for d; do mount --bind -o ro "$d" "$d"; done; "$0" forget leak --purge'
    said = run(*unshare, "sh", "-c", lines, BIN / "lore", *folders, status=1).stderr
    left = holding(home)
    assert len(left) >= 3
    assert [path for path in left if str(path) not in said] == []
    lore("forget", "leak", "--purge")
    assert holding(home) == []
