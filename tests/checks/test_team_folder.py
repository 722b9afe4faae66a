"""`--memories FOLDER`, for `lore check` and for the two reminding hooks."""

import os

import pytest
from cue_helpers import imported, row
from helpers import (
    BIN,
    commit,
    git,
    lore,
    lore_json,
    mirrors,
    run,
    snapshot,
    stage,
    write,
    write_memory,
)
from rule_helpers import write_rules

from lore_hooks import recall
from lore_hooks.hooks.git.display import open_for_hook
from lore_hooks.memories import scanner
from lore_hooks.memories.rules import Rule
from lore_hooks.project import locate, open_project
from lore_hooks.state import enforced
from lore_hooks.util.errors import LoreError

FOLDER = ".claude/memory"
TEAM = ["--memories", FOLDER]
PINNED = "---\nname: {0}\ndescription: About {0}\npaths: ['*.js']\n---\nThe text of {0}.\n"


@pytest.fixture(autouse=True)
def team(repo):
    write_rules(repo / FOLDER, "dialogs", {"adds": "alert("})
    commit(repo, {f"{FOLDER}/ours.md": PINNED.format("ours")})
    return repo / FOLDER


def broken(*arguments, **options):
    return [(one["id"], one["path"]) for one in lore_json("check", *TEAM, *arguments, **options)]


def test_the_folder_needs_no_trust_link_or_usable_home(repo, team, tmp_path):
    write_memory(team, "example", "Never write alert(1).")
    stage(repo, {"src/a.js": "alert(1)\n"})
    expected = [("linked@team:dialogs", "src/a.js")]
    # Below a file, not even root can make a folder.
    nowhere = {"HOME": write(tmp_path / "file", "") / "home"}
    done = lore("check", *TEAM, "--strict", env=nowhere, status=1)
    assert (done.stdout, done.stderr) == ("src/a.js:1: alert(1)\n  dialogs: About dialogs\n", "")
    assert broken(cwd=repo / "src") == broken("-p", repo, cwd=tmp_path) == expected
    assert lore_json("check") == []


def test_nothing_private_counts_unless_it_is_enforced(repo, store):
    write_rules(store, "private", {"adds": "debugger"})
    lore("link", FOLDER)
    imported(row("ours", rules=[{"adds": "debugger"}]))
    lore("mute", "dialogs")
    stage(repo, {"a.js": "alert(1)\n", "b.js": "debugger\n"})
    assert {one["path"] for one in lore_json("check")} == {"b.js"}
    assert broken() == [("linked@team:dialogs", "a.js")]
    lore("config", "set", "sources.off", "linked")
    assert broken() == [("linked@team:dialogs", "a.js")]
    approval = enforced.Approval("private", "", [Rule("adds", ("debugger",))])
    enforced.put(open_project().id, "claude-code:private", approval)
    assert ("claude-code:private", "b.js") in broken(status=1)


def test_faulty_links_do_not_stop_the_check(repo):
    write(repo / ".git/lore/config.toml", "links = 3\n")
    stage(repo, {"a.js": "alert(1)\n"})
    assert broken() == [("linked@team:dialogs", "a.js")]


@pytest.mark.parametrize("name", ["missing", "README.md", ""])
def test_a_missing_folder_is_an_error(name):
    done = lore("check", "--memories", name, "--format", "json", status=1)
    assert (done.stdout, f"{name!r}, which is not a folder" in done.stderr) == ("", True)


def test_a_folder_that_cannot_be_listed_is_an_error(monkeypatch):
    monkeypatch.setattr(scanner, "MAX_FILES", 1)
    with pytest.raises(LoreError, match="too many"):
        recall.memories(open_project(memories=FOLDER))
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(LoreError, match="cannot be read"):
        open_project(memories=FOLDER)


def test_no_link_leads_out(repo, team, tmp_path):
    outside = write_rules(tmp_path / "outside/inner", "outer", {"adds": "debugger"})
    (repo / "out").symlink_to(tmp_path / "outside")
    (tmp_path / "alias").symlink_to(repo)
    (team / "outer.md").symlink_to(outside)
    (team / "more").symlink_to(outside.parent)
    stage(repo, {"a.js": "debugger\n"})
    for name in ("out", "out/inner", tmp_path / "alias/out"):
        assert "leaves the working tree" in lore("check", "--memories", name, status=1).stderr
    done = lore("check", *TEAM, "--strict")
    assert done.stderr.count("a link out of a store") == 2
    # A folder elsewhere can be named outright, such as the target branch's copy in CI.
    lore("check", "--memories", outside.parent, "--strict", status=1)


def test_alternating_reads_lose_nothing_and_index_nothing_twice(home, store):
    write_memory(store, "mine")

    def reads():
        projects = [open_project(), open_project(memories=FOLDER)]
        projects.append(open_for_hook(locate(None), FOLDER))
        return [
            [place.id for part in recall.refresh(one)[:4] for place in part] for one in projects
        ]

    shared = ["linked@team:ours", "linked@team:dialogs"]
    assert reads() == [["claude-code:mine"], shared, shared]
    assert reads() == [[], [], []]
    assert [(one["name"], one["change"]) for one in lore_json("log")] == [("mine", "added")]


def checkout(*arguments, **options):
    return run(BIN / "lore-post-checkout", *arguments, "a", "b", "1", **options).stderr


def reminder(repo, *arguments, **options):
    (repo / ".git/lore/reminded.json").unlink(missing_ok=True)
    message = write(repo / ".git/COMMIT_EDITMSG", "A change\n")
    return run(BIN / "lore-prepare-commit-msg", *arguments, message, "message", **options).stderr


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_hooks_read_it_besides_the_own_stores(repo, store, is_linked):
    write(store / "mine.md", PINNED.format("mine"))
    if is_linked:
        lore("link", FOLDER)
    stage(repo, {"a.js": "one\n"})
    assert "3 memories" in checkout(*TEAM)
    assert "3 memories" in checkout(f"--memories={FOLDER}")
    said = reminder(repo, *TEAM)
    assert (said.count("About mine"), said.count("About ours")) == (1, 1)
    assert ("About ours" in reminder(repo)) == is_linked
    assert len(mirrors()) == 2 - is_linked
    assert "deleted" not in checkout()


def test_in_a_worktree_its_own_copy_stands_for_the_link(repo, tmp_path):
    lore("link", FOLDER)
    tree = tmp_path / "tree"
    git("worktree", "add", tree)
    write(tree / FOLDER / "ours.md", PINNED.format("ours") + "Edited.\n")
    found = recall.memories(open_for_hook(locate(tree), FOLDER))
    assert [one.content for one in found] == ["Do not.", "The text of ours.\nEdited."]


def test_another_link_may_have_the_same_label(repo):
    write_memory(repo / "team", "linked")
    lore("link", "team")
    assert "3 memories" in checkout(*TEAM)


def test_a_missing_folder_is_a_warning_in_the_hooks(repo, store):
    write(store / "mine.md", PINNED.format("mine"))
    stage(repo, {"a.js": "one\n"})
    for said in (checkout("--memories", "gone"), reminder(repo, "--memories", "gone")):
        assert "'gone', which is not a folder" in said
        assert "1 memory" in said


def test_a_plain_commit_hook_does_not_hide_the_folder(repo):
    lore("hooks", "install")
    stage(repo, {"a.js": "one\n"})
    assert "About ours" in reminder(repo, *TEAM, env={"PRE_COMMIT": "1"})


@pytest.mark.parametrize("others", [0, 1])
def test_deleted_text_leaves_the_hooks_mirror_at_any_read(home, store, others):
    path = write_memory(store, "mine", "Xylophones.")
    if others:
        write_memory(store, "other")
    checkout(*TEAM)
    path.unlink()
    lore("list")
    assert not any(b"Xylophones" in (data or b"") for data, _ in snapshot(home / ".cache").values())
