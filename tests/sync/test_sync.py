"""Two machines, through a real bare repository."""

import json
import shutil

import pytest
from helpers import BIN, TOKEN, git, run, script, snapshot, write, write_memory
from machines import Machine, bare, push

from lore_hooks.sync import exchange, remote
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError


def settle(one, two):
    outcomes = [one.sync(), two.sync(), one.sync()]
    assert one.files() == two.files()
    return outcomes[1]


def test_from_init_to_a_second_machine(one, two, remote):
    shutil.rmtree(one.home / ".config")
    assert "lore sync init" in one.lore("sync", status=1).stderr
    assert "not encrypted" in one.lore("sync", "init", "../../notes.git").stdout
    assert "never synced" in one.lore("doctor").stdout
    assert "To send: 4 files" in one.lore("sync", "status").stdout
    assert "Sent: 4 files" in one.lore("sync").stdout
    assert "last synced just now" in one.lore("doctor").stdout
    assert "To receive: 4 files" in two.lore("sync", "--dry-run").stdout
    assert two.files() == {}
    two.lore("sync", "--all")
    assert two.files() == one.files()
    assert two.lore("sync").stdout == "Nothing to exchange.\n"
    assert git("status", "--porcelain", cwd=two.repo).stdout == ""


def test_edits_and_deletions_travel_and_can_be_undone(one, two, synced):
    before = two.files()
    one.lore("forget", "c")
    one.replace("a.md", "First", "1st")
    two.replace("a.md", "Second", "2nd")
    assert not settle(one, two).copies
    assert b"1st line.\n2nd line." in two.files()["a.md"]
    assert "c.md" not in two.files()
    two.lore("restore", "c")
    two.lore("restore", "a")
    assert two.files() == before | {"a.md": before["a.md"].replace(b"Second", b"2nd")}


def test_without_a_history_a_copy_is_saved(one, two, synced):
    two.lore("config", "set", "history.days", "0")
    (one.store / "a.md").unlink()
    one.sync()
    two.lore("restore", two.lore("sync").stderr.split()[-1])
    assert "a.md" in two.files()


def test_in_a_conflict_both_texts_survive(one, two, synced):
    one.replace("a.md", "First", "Ours")
    two.replace("a.md", "First", "Theirs")
    one.sync()
    assert "Conflict: a.md" in two.lore("sync").stdout
    settle(one, two)
    (copy,) = one.store.glob("a-conflict-*.md")
    assert "Theirs line." in copy.read_text()
    assert "Ours line." in one.lore("show", "a").stdout
    assert f"({copy.name})".encode() in one.files()["MEMORY.md"]


@pytest.mark.parametrize("deleter_is_first", [True, False])
def test_an_edit_beats_a_deletion(one, two, synced, deleter_is_first):
    deleter, editor = [one, two][:: 1 if deleter_is_first else -1]
    deleter.lore("forget", "a")
    editor.replace("a.md", "First", "Edited")
    assert settle(one, two).revived == ["a.md"]
    assert b"(a.md)" in one.files()["MEMORY.md"]


def test_cues_and_mutes_travel_and_are_data(one, two, by_hand):
    row = {"name": "a", "words": ["zebra"], "rules": [{"adds": "okapi"}]}
    one.lore("cues", "import", "-", stdin=json.dumps(row))
    one.lore("mute", "b")
    assert one.sync().sent["cues.json"] == "added"
    settle(one, two)
    assert "zebra" in two.lore("cues").stdout
    assert "okapi" in two.lore("cues").stdout
    assert two.lore("mute").stdout == "claude-code:b\n"
    two.lore("mute", "b", "--undo")
    git("pull", cwd=by_hand)
    write(
        by_hand / "cues.json", json.dumps({"a": {"scope": "general", "words": ["\x1b[2J", "ok1"]}})
    )
    push(by_hand)
    settle(two, one)
    assert one.lore("mute").stdout == "No memory is muted.\n"
    assert json.loads(one.lore("cues", "-f", "json").stdout)[0]["words"] == ["ok1"]


def test_damaged_mutes_are_not_taken_for_removed_ones(one, two, synced):
    one.lore("mute", "b")
    settle(one, two)
    next(one.home.rglob("mutes.json")).write_text("{")
    settle(one, two)
    assert two.lore("mute").stdout == "claude-code:b\n"


def test_a_slip_in_an_entry_deletes_it_on_neither_side(one, two, by_hand):
    one.lore("cues", "import", "-", stdin='{"name": "a", "words": ["zebra"]}')
    one.lore("mute", "a")
    one.lore("mute", "b")
    settle(one, two)
    git("pull", cwd=by_hand)
    write(by_hand / "cues.json", '{"a": {"scope": "General"}}')
    write(by_hand / "mutes.json", '{"a": false, "b": "true"}')
    push(by_hand)
    one.lore("mute", "c")
    assert "mutes.json on the remote: it must be true or false" in one.lore("sync").stderr
    assert one.lore("mute").stdout == "claude-code:b\nclaude-code:c\n"
    assert "zebra" in one.lore("cues").stdout
    git("pull", cwd=by_hand)
    assert json.loads((by_hand / "mutes.json").read_text()) == {"b": "true", "c": True}

    path = next(two.home.rglob("cues.json"))
    path.write_text(path.read_text().replace("specific", "Specific"))
    assert "not synced: left out 'claude-code:a'" in two.lore("sync").stderr


def test_a_version_in_quotes_is_not_taken_for_a_later_one():
    with pytest.raises(LoreError, match="must be a number"):
        remote.check_version(b'{"version": "1"}', "url")


def test_a_lost_store_is_an_accident(one, two, synced):
    before = one.files()
    shutil.rmtree(one.store)
    assert "3 of 3 memories went" in one.lore("sync", status=1).stderr
    one.lore("sync", "--restore")
    assert one.files() == before
    one.lore("forget", "a", "b")
    assert "--force" in one.lore("sync", status=1).stderr
    one.lore("sync", "--force")
    two.sync()
    assert sorted(two.files()) == ["MEMORY.md", "c.md"]


@pytest.mark.parametrize("event", ["moved", "rolled back", "emptied"])
def test_what_counts_as_a_first_sync_deletes_nothing(one, two, synced, remote, event):
    write_memory(one.store, "d")
    one.sync()
    if event == "moved":
        one.repo = one.repo.rename(one.repo.with_name("moved"))
        assert len(one.sync().received) == 5
    elif event == "rolled back":
        git("update-ref", "refs/heads/trunk", "trunk^", cwd=remote)
    else:
        shutil.rmtree(remote)
        bare(remote)
    one.sync()
    two.sync()
    assert len(two.files()) == 5


def test_a_secret_stays_and_the_rest_goes(one, two, synced, remote):
    one.replace("a.md", "First", TOKEN)
    write_memory(one.store, "d")
    two.replace("a.md", "Second", "2nd")
    two.sync()
    assert "a.md holds a secret" in one.lore("sync", status=1).stderr
    assert TOKEN not in git("log", "-p", cwd=remote).stdout
    assert two.sync().received == {"d.md": "added"}
    one.replace("a.md", TOKEN, "Clean")
    settle(one, two)
    assert b"Clean line.\n2nd line." in two.files()["a.md"]


def test_the_projects_own_repository_is_refused(one, repo, tmp_path):
    git("clone", "--bare", repo, tmp_path / "fork.git")
    git("remote", "add", "backup", bare(tmp_path / "backup.git"), cwd=one.repo)
    for url in (repo, f"file://{tmp_path}/backup.git", tmp_path / "fork.git", "."):
        assert "own repository" in one.lore("sync", "init", url, status=1).stderr
    assert "password" in one.lore("sync", "init", "file://dev:pw@/nowhere", status=1).stderr


def test_a_project_is_known_by_its_remote_whatever_the_spelling(one, two, remote, tmp_path, repo):
    fork = Machine(tmp_path / "fork", repo, remote)
    for machine, url in [
        (one, "https://dev:hunter2@example.com/team/widget.git"),
        (two, "git@example.com:team/widget"),
        (fork, "git@example.com:other/widget"),
    ]:
        git("remote", "set-url", "origin", url, cwd=machine.repo)
        machine.sync()
    assert (len(two.files()), len(fork.files())) == (4, 0)
    assert "hunter2" not in git("log", "-p", cwd=remote).stdout


def test_without_remote_and_commit_it_needs_a_name_once(one, two):
    for machine in (one, two):
        shutil.rmtree(machine.repo / ".git")
        with pytest.raises(LoreError, match="--name"):
            machine.sync()
        machine.sync(name="widget")
    write_memory(two.store, "d")
    settle(one, two)
    assert len(one.files()) == 5


def test_only_markdown_inside_the_store_arrives(two, by_hand, tmp_path):
    notes = by_hand / "memory"
    for name in ("run.sh", ".hidden/a.md", "back\\slash.md", "con.md", "sub/x.md"):
        write(notes / name, "text")
    write(notes / "big.md", "x" * 3_000_000)
    write(notes / "binary.md", b"\1\0\2")
    (notes / "b.md").unlink()
    (notes / "b.md").symlink_to("../project.json")
    push(by_hand)
    (tmp_path / "outside").mkdir()
    (two.store / "sub").symlink_to(tmp_path / "outside")
    before = two.files()
    assert two.lore("sync").stderr.count("warning") == 8
    assert two.files() == before
    assert snapshot(tmp_path / "outside") == {}


def test_a_file_that_cannot_be_taken_is_no_deletion_and_catches_up(one, two, synced, tmp_path):
    aside = (two.store / "a.md").rename(tmp_path / "aside.md")
    (two.store / "a.md").symlink_to(write(tmp_path / "private.md", "Private."))
    one.replace("a.md", "First", "1st")
    one.sync()
    assert not two.sync().sent
    aside.replace(two.store / "a.md")
    settle(two, one)
    assert b"1st" in two.files()["a.md"]


def test_a_later_format_is_refused(two, by_hand):
    assert json.loads((by_hand.parent.parent / "lore-sync.json").read_text()) == {"version": 1}
    write(by_hand.parent.parent / "lore-sync.json", '{"version": 2}')
    push(by_hand)
    assert "later version" in two.lore("sync", status=1).stderr


def test_a_rejected_push_and_an_agents_write_are_merged(one, two, synced, monkeypatch):
    one.replace("a.md", "First", "1st")
    one.sync()
    write_memory(two.store, "d")
    apply = exchange.write_merged
    meanwhile = [
        lambda: two.replace("a.md", "Second", "2nd"),
        lambda: (write_memory(one.store, "e"), one.lore("sync")),
    ]

    def disturbed(*arguments):
        if meanwhile:
            meanwhile.pop(0)()
        return apply(*arguments)

    monkeypatch.setattr(exchange, "write_merged", disturbed)
    two.sync()
    one.sync()
    assert one.files() == two.files()
    assert len(one.files()) == 6
    assert b"1st line.\n2nd line." in one.files()["a.md"]


def test_no_network_a_refusal_and_a_damaged_copy_lose_nothing(one, two, synced, remote):
    write_memory(one.store, "d")
    away = remote.rename(remote.with_name("away"))
    assert "cannot be reached" in one.lore("sync", status=1).stderr
    assert "added   d.md" in one.lore("sync", "status").stdout
    away.rename(remote)
    hook = script(remote / "hooks/pre-receive", "#!/bin/sh\necho not today; exit 1\n")
    assert "not today" in one.lore("sync", status=1).stderr
    hook.unlink()
    shutil.rmtree(next(one.home.glob(".cache/lore/sync/*/objects")))
    write(next(two.home.glob(".cache/lore/sync/*")) / "refs/heads/trunk.lock", "")
    settle(one, two)
    assert "d.md" in two.files()


KILLED = """
import os, sys
from lore_hooks.cli.main import main
from lore_hooks.state import last_sync
from lore_hooks.sync import remote
from lore_hooks.writer import changes
steps = iter(range(int(sys.argv.pop()), -1, -1))
def fatal(work):
    def step(*arguments):
        if not next(steps):
            os._exit(9)
        return work(*arguments)
    return step
changes._write_file = fatal(changes._write_file)
last_sync.put = fatal(last_sync.put)
remote.Remote.push = fatal(remote.Remote.push)
main()
"""


@pytest.mark.parametrize("step", range(1, 8))
def test_after_a_kill_the_next_sync_completes(one, two, synced, step):
    for machine, word in ((one, "One"), (two, "Two")):
        machine.replace("a.md", "First", word)
        machine.replace("b.md", "Second line.", f"Second line.\nAdded by {word}.")
    (one.store / "c.md").unlink()
    one.sync()
    run(
        BIN / "python",
        "-c",
        KILLED,
        "sync",
        str(step),
        cwd=two.repo,
        env={"HOME": two.home},
        status=9,
    )
    settle(two, one)
    everything = b"".join(one.files().values())
    for words in (b"One line", b"Two line", b"Added by One", b"Added by Two", b"](a-conflict"):
        assert everything.count(words) == 1
    assert "c.md" not in one.files()


def test_emptied_memories_are_an_accident_too(one, synced):
    before = one.files()
    for name in ("a.md", "b.md", "MEMORY.md"):
        write(one.store / name, "")
    with pytest.raises(LoreError, match="2 of 3 memories went"):
        one.sync()
    assert not one.sync(restore=True).sent
    assert one.files() == before


def test_a_renamed_memory_that_is_refused_stays_on_the_others(one, two, synced):
    (one.store / "a.md").rename(one.store / "renamed.md")
    one.replace("renamed.md", "First", TOKEN)
    (one.store / "c.md").write_text("Another text.")
    one.sync()
    assert two.sync().received == {"c.md": "changed"}


def test_a_file_that_cannot_be_written_does_not_stop_the_rest(one, two, synced):
    for name in ("a.md", "b.md"):
        one.replace(name, "First", "1st")
    one.sync()
    write_memory(two.store, "d")
    replace = files.replace

    def refuse_a(path, *arguments, **options):
        if path == two.store / "a.md":
            raise PermissionError(13, "Permission denied", str(path))
        return replace(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "replace", refuse_a)
        outcome = two.sync()
    assert (list(outcome.blocked), list(outcome.received)) == (["a.md"], ["b.md"])
    assert list(outcome.sent) == ["d.md"]
    assert two.sync().received == {"a.md": "changed"}
    one.sync()
    assert one.files() == two.files()


def test_an_emptied_index_is_an_accident_even_if_the_memories_remain(one, two, synced):
    before = one.files()
    write(one.store / "MEMORY.md", "")
    assert "the text of MEMORY.md went" in one.lore("sync", status=1).stderr
    one.sync(restore=True)
    assert one.files() == before


def test_a_linked_index_merges_like_the_first(one, two):
    write_memory(one.store, "hub", "- [a](a.md) — old\n- [b](b.md) — old")
    write(one.store / "MEMORY.md", "- [Hub](hub.md)\n")
    one.sync()
    two.sync()
    for machine, word in ((one, "one"), (two, "two")):
        machine.replace("hub.md", "(a.md) — old", f"(a.md) — {word}")
        machine.replace("hub.md", "About hub", f"About {word}")
        assert not machine.sync().copies
    merged = two.files()["hub.md"].decode()
    assert merged.count("description:") == 1
    assert merged.endswith("- [a](a.md) — one\n- [a](a.md) — two\n- [b](b.md) — old\n")
