"""lore link and lore share."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import (
    BIN,
    TOKEN,
    call,
    commit,
    git,
    lore,
    lore_json,
    names,
    new_repository,
    run,
    server,
    snapshot,
    stage,
    store_of,
    write,
    write_memory,
)

from lore_hooks.git import remotes

pytestmark = pytest.mark.usefixtures("told")
PINNED = "---\nname: tabs\ndescription: Indent with tabs\npaths: [a.py]\n---\n\nZEBRA says so.\n"


@pytest.fixture
def other(tmp_path, repo):
    folder = new_repository(tmp_path / "gadget")
    write(store_of(folder) / "tabs.md", PINNED)
    lore("list", cwd=folder)
    return folder


@pytest.fixture
def notes(home, repo):
    (home / "notes").mkdir()
    lore("link", "--global", home / "notes")
    return home / "notes"


async def every_way_out(repo, branch):
    """What each front end says while a.py is being changed."""
    git("switch", "-qc", branch)
    stage(repo, {"a.py": branch})
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "session_id": branch}
    event |= {"cwd": str(repo), "tool_input": {"file_path": str(repo / "a.py")}}
    said = [
        lore(*words.split()).stdout for words in ("list", "search zebra", "context", "cues prompt")
    ]
    said.append(run(BIN / "lore-agent-hook", "--for", "claude", stdin=json.dumps(event)).stdout)
    said.append(git("commit", "-m", "x").stderr)
    said.append(git("switch", "-qc", f"{branch}-again").stderr)
    async with server() as client:
        said.append(str(await call(client, "memory_list")))
        said.append(str(await call(client, "lore_search_memories", query="zebra")))
    return said


@pytest.mark.anyio
async def test_nothing_crosses_without_a_link_and_all_does_with_one(repo, store, other):
    write_memory(store, "own")
    lore("hooks", "install")
    assert [text for text in await every_way_out(repo, "one") if "tabs" in text] == []
    before = snapshot(other), snapshot(store_of(other))
    assert "It adds 1 memory here." in lore("link", other).stdout
    for text in await every_way_out(repo, "two"):
        assert "tabs" in text
        assert "gadget" in text
    assert "only reads it" in lore("forget", "tabs", status=1).stderr
    assert (snapshot(other), snapshot(store_of(other))) == before
    assert names("memories", "-p", other) == ["tabs"]
    lore("link", "--remove", other)
    assert names() == ["own"]


def test_a_linked_memory_leaves_no_text_behind(other, home):
    lore("link", other)
    assert lore_json("log") == []
    lore("forget", "tabs", "--purge", cwd=other)
    assert names() == []
    assert [path for path, (data, _) in snapshot(home).items() if b"ZEBRA" in (data or b"")] == []


def test_a_link_is_not_followed_a_second_step(other, tmp_path):
    write_memory(tmp_path / "far", "far-away")
    lore("link", tmp_path / "far", cwd=other)
    lore("link", other)
    assert names() == ["tabs"]


def test_a_link_that_has_gone_costs_one_warning(other, store):
    write_memory(store, "own")
    lore("link", other)
    assert lore("link").stdout == f"gadget: the project {other}, for this project\n"
    shutil.rmtree(other)
    (warning,) = lore("context").stderr.splitlines()
    assert "lore link --remove gadget" in warning
    lore("link", "--remove", "gadget")
    assert lore("link").stdout == "Nothing is linked.\n"


def test_what_cannot_be_linked(repo, home, tmp_path):
    (repo / "away").symlink_to(write_memory(tmp_path / "private", "diary").parent)
    for path, said in [
        ("nowhere", "not a folder"),
        (home, "all your files"),
        (".", "this project"),
    ]:
        assert said in lore("link", path, status=1).stderr
    assert "leaves the working tree" in lore("link", "away", status=1).stderr
    assert lore("link").stdout == "Nothing is linked.\n"


def test_a_teammates_clone_is_told_of_its_memories_and_reads_them(repo, tmp_path, monkeypatch):
    commit(repo, {".claude/memory/tabs.md": PINNED})
    git("clone", repo, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert "1 memory: lore link .claude/memory" in lore("list").stdout
    assert "1 memory: lore link .claude/memory" in lore("doctor", status=1).stdout
    assert "1 memory: lore link .claude/memory" in lore("setup", "--yes").stdout
    lore("link", ".claude/memory")
    assert git("status", "--porcelain").stdout == ""
    assert "lore link .claude" not in lore("doctor").stdout

    monkeypatch.chdir((tmp_path / "clone").rename(tmp_path / "moved"))
    (tmp_path / "moved/.claude/memory/diary.md").symlink_to(
        write_memory(tmp_path / "private", "diary")
    )
    assert [one["id"] for one in lore_json("list")] == ["linked@team:tabs"]
    shutil.rmtree(".claude/memory")
    (tmp_path / "moved/.claude/memory").symlink_to(tmp_path / "private")
    assert names() == []


def test_other_clones_a_parent_and_user_wide_folders_are_suggested(repo, other, home):
    git("remote", "add", "origin", "https://dev:secret@example.com/Team/widget.git")
    git("remote", "add", "origin", "git@example.com:team/widget", cwd=other)
    write_memory(home / ".qwen/memories", "terse")
    said = lore("list").stdout
    assert f"clone of this repository has 1 memory: lore link {other}" in said
    assert f"lore link --global {home}/.qwen/memories" in said
    git("submodule", "add", repo, "part", cwd=other)
    assert (
        f"around this one has 1 memory: lore link {other}"
        in lore("list", cwd=other / "part").stdout
    )


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:a/b.git",
        "ssh://git@Example.com:2222/a/b",
        "https://dev:p@ss@example.com/a/b.git/",
        "https://example.com/A/b?token=x",
    ],
)
def test_a_remote_has_one_spelling(url):
    assert remotes.address(url) == "example.com/a/b"


@pytest.mark.anyio
async def test_an_empty_result_names_the_folder(store):
    async with server() as client:
        assert (await call(client, "lore_get_memories"))["looked_in"] == [str(store)]


def test_a_shared_memory_is_shown_once_here_and_reaches_other_projects(store, notes, other):
    write_memory(store, "terse", "No preamble.", session="abc-123")
    write(store / "plain.md", "# A title\n\nNo frontmatter.\n")
    write(
        store / "flow.md", "---\nname: flow\nmetadata: {type: user, originSessionId: abc}\n---\nx"
    )
    write(notes / "MEMORY.md", "# Mine\n")
    lore("share", "terse", "plain", "flow", "--to", notes)
    assert not any(b"abc" in data for data, _ in snapshot(notes).values())
    assert (notes / "MEMORY.md").read_text().startswith("# Mine\n- [terse](terse.md) — About terse")
    assert [one["source_tool"] for one in lore_json("list")] == ["claude-code"] * 3
    assert names("list", "-p", other) == ["flow", "plain", "tabs", "terse"]
    assert "already" in lore("share", "terse", "--to", "notes").stdout


def test_what_share_refuses(store, notes, other, tmp_path):
    write_memory(store, "fine")
    write_memory(store, "leak", f"Use {TOKEN}")
    write_memory(store, "taken", "Mine.")
    write_memory(store, "out")
    write_memory(notes, "taken", "Theirs.")
    (notes / "out.md").symlink_to(tmp_path / "elsewhere.md")
    lore("link", other)
    before = snapshot(notes)
    for name, target, said in [
        ("leak", notes, "holds a secret"),
        ("taken", notes, "--force"),
        ("out", notes, "a link out"),
        ("fine", tmp_path, "not linked"),
        ("fine", other, "only reads"),
    ]:
        done = lore("share", "fine", name, "--to", target, status=1)
        assert said in done.stderr
        assert TOKEN not in done.stderr
    assert snapshot(notes) == before
    said = lore("share", "taken", "--to", notes, "--force").stdout
    assert "Theirs." in Path(said.rpartition("kept in ")[2].strip()).read_text()
    assert "Mine." in (notes / "taken.md").read_text()
    assert f"{notes}/taken.md may be a shared copy" in lore("forget", "taken", "--purge").stderr


def test_in_a_worktree_a_memory_is_shared_to_that_worktree(repo, store, tmp_path):
    commit(repo, {"team/tabs.md": PINNED})
    lore("link", "team")
    write_memory(store, "mine")
    git("worktree", "add", tmp_path / "tree")
    lore("share", "mine", "--to", "./team", cwd=tmp_path / "tree")
    assert (tmp_path / "tree/team/mine.md").exists()
    assert git("status", "--porcelain").stdout == ""


def test_the_advice_to_trust_names_the_linked_project(other):
    write_memory(other / ".serena/memories", "style")
    assert f"lore config set --project {other} trusted true" in lore("link", other).stderr


def test_share_needs_no_to_with_one_linked_folder(tmp_path, repo, store):
    write_memory(store, "terse")
    assert "`lore link .claude/memory`" in lore("share", "terse", status=2).stderr
    lore("link", new_repository(tmp_path / "gadget"))
    assert "only reads:\n  gadget: the project" in lore("share", "terse", status=2).stderr
    team, personal = repo / "team", tmp_path / "personal"
    team.mkdir()
    lore("link", team)
    lore("link", "--global", team)
    assert str(team / "terse.md") in lore("share", "terse").stdout
    assert (team / "terse.md").exists()

    personal.mkdir()
    lore("link", "--global", personal)
    write_memory(store, "second")
    error = lore("share", "second", status=2).stderr
    assert "--to" in error
    assert [line.split(":")[0] for line in error.splitlines()[-2:]] == ["  team", "  personal"]
    assert not list(tmp_path.glob("personal/*")) + list(team.glob("second.md"))
