"""The common cases in which a git hook must do without git's objects."""

import re

from helpers import BIN, git, note, run

from lore_hooks.git.layout import find_layout


def switch():
    done = run(BIN / "lore-post-checkout", "a", "b", "1", env={"PYTHONVERBOSE": "1"})
    return done.stderr, set(re.findall(r"(?m)^import '([\w.]+)'", done.stderr))


def test_an_idle_hook_in_a_linked_worktree(repo, tmp_path, monkeypatch):
    git("worktree", "add", "--detach", tmp_path / "tree")
    monkeypatch.chdir(tmp_path / "tree")
    _, modules = switch()
    assert "lore_hooks.git.layout" in modules
    assert "lore_hooks.git.objects" not in modules


def test_a_branch_with_no_change_of_its_own(repo, store):
    note(store, "a")
    git("switch", "-c", "work")
    said, modules = switch()
    assert "lore: 1 memory for" in said
    assert not modules & {"lore_hooks.git.objects", "lore_hooks.search.relevance"}
    git("commit", "--allow-empty", "-m", "Begin")
    _, modules = switch()
    assert "lore_hooks.git.objects" in modules
    assert "dulwich" not in modules


def test_a_git_file_needs_its_opening(repo, tmp_path):
    folder = tmp_path / "other"
    folder.mkdir()
    (folder / ".git").write_bytes(b"gitdir: " + bytes(repo / ".git") + b"\r\n")
    assert find_layout(str(folder)).git_dir == str(repo / ".git")
    (folder / ".git").write_bytes(bytes(repo / ".git"))
    assert find_layout(str(folder)).git_dir is None
