"""A change to many files goes on past an obstacle, can be repeated, and takes linear time."""

import errno
import os
import shlex
import shutil

import pytest
from doctor_helpers import indexed
from helpers import TOKEN, lore, snapshot, write, write_memory

from lore_hooks.cli import write_commands
from lore_hooks.memories import pointers
from lore_hooks.project import open_project
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import adopt, deleting, restoring, saving


class Killed(BaseException):
    pass


def obstruct(monkeypatch, path, error=None):
    """Make every attempt to replace or delete this file fail."""
    for name, function in (("replace", os.replace), ("unlink", os.unlink)):

        def refuse(*paths, real=function, **options):
            if os.fspath(paths[-1]) == str(path):
                raise error or PermissionError(errno.EACCES, "Permission denied", str(path))
            return real(*paths, **options)

        monkeypatch.setattr(os, name, refuse)


def listed(store):
    return sorted(pointers.listed_keys(pointers.read_lines(store / "MEMORY.md")))


def present(store):
    return sorted(path.stem for path in store.glob("[a-z].md"))


def prepare_restore(store, tmp_path):
    for name in "abcz":
        indexed(store, name)
    lore("list")
    for name in "abc":
        (store / f"{name}.md").unlink()
    write(store / "MEMORY.md", "- [z](z.md) — the hook\n")
    return lambda: restoring.restore_deleted(open_project(), 0, dry_run=False)[1].check()


def prepare_adopt(store, tmp_path):
    indexed(store, "z")
    for name in "abc":
        indexed(tmp_path / "old", name)
    return lambda: adopt.adopt(open_project(), tmp_path / "old")[1].check()


def prepare_forget(store, tmp_path):
    for name in "abcz":
        indexed(store, name)
    return lambda: write_commands.forget_memories(open_project(), ["a", "b", "c"])


@pytest.mark.parametrize(
    ("prepare", "meanwhile", "finally_"),
    [(prepare_restore, "acz", "abcz"), (prepare_adopt, "acz", "abcz"), (prepare_forget, "bz", "z")],
)
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_second_run_completes_the_first(store, tmp_path, prepare, meanwhile, finally_, is_killed):
    change = prepare(store, tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        obstruct(patch, store / "b.md", Killed() if is_killed else None)
        with pytest.raises(Killed if is_killed else OSError) as raised:
            change()
    if not is_killed:
        assert explain(raised.value) == f"{store}/b.md: Permission denied"
        assert present(store) == listed(store) == list(meanwhile)
    change()
    assert present(store) == listed(store) == list(finally_)
    assert (store / "MEMORY.md").read_text().count("\n") == len(finally_)
    assert "Nothing has vanished" in lore("restore", "--deleted").stdout


def test_each_obstacle_is_named_and_the_rest_comes_back(store):
    for name in ("a/one", "b/two", "c"):
        indexed(store, name)
    lore("list")
    shutil.rmtree(store)
    lore("list")
    write(store / "a", "A file where a folder was.")
    write(store / "b", "Another.")
    done = lore("restore", "--deleted", status=1)
    assert "2 files could not be changed" in done.stderr
    assert f"{store}/a/one.md" in done.stderr
    assert "Restored claude-code:c " in done.stdout
    assert "one" not in done.stdout


@pytest.mark.parametrize("days", ["90", "0"])
@pytest.mark.parametrize(
    "change",
    [
        lambda: deleting.delete_one(open_project(), "a", by_user=True),
        lambda: saving.save(open_project(), "a", "New words", None, "New."),
    ],
)
def test_a_failed_change_leaves_no_record(home, store, days, change):
    lore("config", "set", "history.days", days)
    indexed(store, "a")
    before = snapshot(store)
    with pytest.MonkeyPatch.context() as patch:
        obstruct(patch, store / "a.md")
        with pytest.raises(PermissionError):
            change()
    assert snapshot(store) == before
    assert not list(home.glob(".local/state/lore/saved/**/a.md"))
    if days != "0":
        shutil.rmtree(store)
        lore("restore", "--deleted")
        assert snapshot(store) == before


def test_a_failed_change_keeps_the_line_that_an_agent_appended(store, monkeypatch):
    indexed(store, "a")
    before = (store / "MEMORY.md").read_text()
    replace = files.replace

    def fail_after_an_agents_write(path, *arguments, **options):
        if path == store / "b.md":
            files.append(store / "MEMORY.md", b"theirs\n")
            raise LoreError("no luck")
        return replace(path, *arguments, **options)

    monkeypatch.setattr(files, "replace", fail_after_an_agents_write)
    with pytest.raises(LoreError, match="no luck"):
        saving.save(open_project(), "b", "About b", None, "Body.")
    assert (store / "MEMORY.md").read_text() == before + "theirs\n"


def test_the_index_is_parsed_no_more_often_for_more_memories(store, monkeypatch):
    parses = []
    find = pointers.find_pointers
    monkeypatch.setattr(
        pointers,
        "find_pointers",
        lambda lines, *rest: parses.append(len(lines) > 9) or find(lines, *rest),
    )
    names = [f"n{number}" for number in range(40)]
    for name in names:
        indexed(store, name)
    whole = (store / "MEMORY.md").read_text()
    counts = []
    for gone in (names[:8:4], names[::2]):
        lore("list")
        for name in gone:
            (store / f"{name}.md").unlink()
        kept = [line for line in whole.splitlines(True) if line[3:].split("]")[0] not in gone]
        write(store / "MEMORY.md", "".join(kept) + f"A later line, {len(gone)}.\n")
        lore("list")
        parses.clear()
        restoring.restore_deleted(open_project(), 0, dry_run=False)
        counts.append(sum(parses))
        assert (store / "MEMORY.md").read_text() == whole + f"A later line, {len(gone)}.\n"
    # Only the kept versions of the index add to the count, not the 18 further memories.
    assert counts[1] - counts[0] < 9


def test_a_pointer_in_a_second_index_is_changed_there(store):
    for name in ("db/port", "db/pool", "db/user"):
        write_memory(store, name)
    lines = "".join(f"- [{name}]({name}.md) — words\n" for name in ("port", "pool", "user"))
    second = write(store / "db/INDEX.md", lines)
    first = write(store / "MEMORY.md", "- [Database](db/INDEX.md)\n")
    lore("remember", "db/pool", "-d", "Twenty", "")
    edited = lines.replace("pool.md) — words", "pool.md) — Twenty")
    assert second.read_text() == edited
    write_memory(store, "port")
    lore("forget", "claude-code:port")
    assert second.read_text() == edited
    lore("forget", "db/pool")
    assert "pool" not in second.read_text()
    lore("restore", "db/pool")
    assert (first.read_text(), second.read_text()) == ("- [Database](db/INDEX.md)\n", edited)


def test_share_refuses_a_secret_in_a_file_name(store, tmp_path):
    write(store / f"{TOKEN}.md", "---\nname: harmless\n---\nA fact.\n")
    (tmp_path / "team").mkdir()
    lore("link", tmp_path / "team")
    assert "holds a secret" in lore("share", "harmless", "--to", "team", status=1).stderr
    assert snapshot(tmp_path / "team") == {}


@pytest.mark.parametrize("days", ["90", "0"])
def test_a_linked_index_is_named_and_its_old_text_is_kept(home, store, days):
    lore("config", "set", "history.days", days)
    for name in "ab":
        write_memory(store, name)
    plan = write_memory(
        store, "plan", "- [a](a.md) — ask first\n- [b](b.md) — only after the freeze"
    )
    write(store / "MEMORY.md", "- [Plan](plan.md)\n")
    before = plan.read_text()
    said = lore("forget", "a").stderr
    assert "ask first" not in plan.read_text()
    lore(*shlex.split(said.partition("To get its old text back: lore ")[2].splitlines()[0]))
    assert plan.read_text() == before
    lore("forget", "a", "--purge")
    assert not any("ask first" in path.read_text() for path in home.rglob("*.md"))


def test_a_restore_refills_an_index_that_was_emptied(store):
    for name in "ab":
        write_memory(store, name)
    lines = "- [a](a.md) — my words\n- [b](b.md) — more of them\n"
    hub = write(store / "hub.md", lines)
    first = write(store / "MEMORY.md", "- [Hub](hub.md)\n")
    lore("forget", "a", "b")
    lore("restore", "a")
    lore("restore", "b")
    assert (hub.read_text(), first.read_text()) == (lines, "- [Hub](hub.md)\n")
