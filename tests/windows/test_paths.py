"""Paths that Windows and the agents spell in several ways."""

import json

import pytest
from helpers import commit, git, write, write_memory


@pytest.mark.parametrize(
    "spelling", [r"\\?\C:\src\My Widget", r"c:\SRC\my widget", "C:/src/My Widget"]
)
def test_each_spelling_finds_the_project_and_its_file(wine, repo, store, spelling):
    commit(repo, {"src/retry.py": "a = 1\n"})
    write_memory(store, "retries", "Keep `src/retry.py` free of sleeps.")
    done = wine.lore("relevant", "--project", spelling, rf"{spelling}\src\retry.py")
    assert "retries" in done.stdout


def test_trust_is_found_under_a_key_with_slashes(wine, repo):
    write_memory(wine.home / "elsewhere", "moved")
    setting = {"autoMemoryDirectory": "~/elsewhere"}
    write(repo / ".claude/settings.local.json", json.dumps(setting))
    assert wine.json("memories") == []
    trusted = {"projects": {"C:/src/My Widget": {"hasTrustDialogAccepted": True}}}
    write(wine.home / ".claude.json", json.dumps(trusted))
    assert [one["name"] for one in wine.json("memories")] == ["moved"]


def test_a_store_may_not_climb_out_of_the_home_folder(wine, store):
    write_memory(store, "default")
    write_memory(wine.drive / "src/x", "outside")
    setting = {"autoMemoryDirectory": "~/../../src/x"}
    write(wine.home / ".claude/settings.json", json.dumps(setting))
    assert [one["name"] for one in wine.json("memories")] == ["default"]


def test_a_worktree_that_git_recorded_in_another_case(wine, repo, store):
    write_memory(store, "main")
    tree = wine.drive / "src/tree"
    git("worktree", "add", "--detach", tree)
    # As Git for Windows writes them.
    write(tree / ".git", "gitdir: C:/src/My Widget/.git/worktrees/tree\n")
    write(repo / ".git/worktrees/tree/gitdir", "c:/SRC/Tree/.git\n")
    assert [one["name"] for one in wine.json("memories", cwd=tree)] == ["main"]


def test_a_link_and_a_glob_are_written_as_git_spells_them(wine, repo, store):
    write_memory(repo / "docs/Notes", "team")
    wine.lore("link", r"\\?\c:\SRC\my widget\DOCS\notes")
    assert '"docs/Notes"' in (repo / ".git/lore/config.toml").read_text()
    glob = r"c:\SRC\my widget\DOCS\*.md"
    wine.lore("remember", "a", "-d", "A memory", "--path", glob, stdin="Text.")
    assert "docs/*.md" in (store / "a.md").read_text()


def test_the_roots_of_an_mcp_client(wine, repo):
    roots = {
        "file:///c%3A/src/My%20Widget": r"c:\src\My Widget",
        "file://localhost/C:/src": r"C:\src",
        "file://C:/src": r"C:\src",
        r"C:\src": r"C:\src",
        "file://server/share/a%20b": r"\\server\share\a b",
        "file:////server/share/a": r"\\server\share\a",
        "file://localhost/src": r"\src",
        "vscode-remote://ssh-remote%2Bbox/c%3A/src": r"c:\src",
        "vscode-remote://ssh-remote%2Bbox/src": r"\src",
    }
    # The SDK does not load under Wine. Only spellings are compared, so no share is opened.
    code = (
        "import os, sys; from unittest.mock import MagicMock\n"
        "for name in ['', '.server', '.server.context', '.server.mcpserver', '.types']:\n"
        " sys.modules['mcp' + name] = MagicMock(ListRoots=int, ListRootsResult=dict)\n"
        "from lore_hooks.server import roots\n"
        "print(roots._folder(sys.argv[1]))\n"
        "for root in sys.argv[1:]: print(os.path.normpath(roots._paths(root)[0]))"
    )
    printed = wine.python(code, *roots).stdout.splitlines()
    assert printed == [wine.spelled(repo), *roots.values()]
