"""The unstaged change agrees with git."""

import os

import pytest
from git_helpers import gits_paths
from helpers import commit, git, new_repository, stage, write

from lore_hooks.git.layout import find_layout
from lore_hooks.search import git_changes

INDEXES = {
    "plain": ["status"],
    "version 4": ["update-index", "--index-version", "4"],
    "split": ["update-index", "--split-index"],
    "sparse": ["sparse-checkout", "set", "--sparse-index", "src"],
}


def unstaged():
    return git_changes.unstaged(find_layout(os.getcwd()))


@pytest.mark.parametrize("index", INDEXES)
def test_it_agrees_with_git(repo, index):
    names = ["edited", "gone", "touched", "mode", "link", "staged", "removed", "skipped", "assumed"]
    commit(repo, {f"src/{name}": "old\n" for name in names} | {"far/away": "1"})
    git("config", "splitIndex.maxPercentChange", "100")
    git(*INDEXES[index])
    stage(repo, {"src/staged": "new\n", "src/added": "new\n"})
    git("rm", "src/removed")
    git("update-index", "--assume-unchanged", "src/assumed")
    if index != "sparse":
        git("update-index", "--skip-worktree", "src/skipped")
        write(repo / "src/skipped", "new\n")
    for name in ("edited", "intended", "untracked", "assumed"):
        write(repo / "src" / name, "new\n")
    git("add", "-N", "src/intended")
    (repo / "src/gone").unlink()
    os.utime(repo / "src/touched", (1, 1))
    (repo / "src/mode").chmod(0o755)
    (repo / "src/link").unlink()
    (repo / "src/link").symlink_to("edited")
    change = unstaged()
    expected = [f"src/{name}" for name in ("edited", "gone", "intended", "link", "mode")]
    assert sorted(change.paths) == gits_paths() == expected
    assert {("src/edited", "new", "old"), ("src/gone", "", "old")} <= {
        one[:3] for one in change.edits
    }
    assert sorted(git_changes.staged(find_layout(str(repo))).paths) == gits_paths("--cached")


def test_converted_line_ends_are_no_change(repo):
    commit(repo, {"file": "a\nb\n"})
    git("config", "core.autocrlf", "true")
    (repo / "file").unlink()
    git("checkout", "file")
    os.utime(repo / "file", (1, 1))
    assert unstaged().paths == gits_paths() == []


def test_no_link_is_followed_and_no_fifo_is_opened(repo, tmp_path):
    commit(repo, {"folder/file": "old\n", "link": "old\n", "pipe": "old\n"})
    (repo / "folder").rename(tmp_path / "outside")
    write(tmp_path / "outside/file", "PRIVATE\n")
    (repo / "folder").symlink_to(tmp_path / "outside")
    (repo / "link").unlink()
    (repo / "link").symlink_to(tmp_path / "outside/file")
    (repo / "pipe").unlink()
    os.mkfifo(repo / "pipe")
    assert unstaged().paths == ["folder/file", "link", "pipe"]
    assert "PRIVATE" not in unstaged().lines


def test_a_submodule_counts_once_it_has_moved(repo, tmp_path):
    git("submodule", "add", new_repository(tmp_path / "other"), "inner")
    assert unstaged().paths == gits_paths() == []
    commit(repo / "inner", {"new": "1"})
    assert unstaged().paths == gits_paths() == ["inner"]


def test_touched_files_are_no_change_even_if_binary_or_large(repo):
    files = {"binary": b"\0", "large": "x" * 3_000_000, "grown": "y" * 3_000_000}
    commit(repo, files)
    write(repo / "grown", "y" * 3_000_001)
    for name in files:
        os.utime(repo / name, (1, 1))
    change = unstaged()
    assert (change.paths, change.lines) == (["grown"], "")
    assert change.cuts == ["the lines of files over 2 MB were not read, as in grown"]


def test_a_file_that_is_present_outside_a_sparse_checkout(repo):
    commit(repo, {"src/a": "old\n", "src/absent": "old\n"})
    git("sparse-checkout", "set", "docs")
    write(repo / "src/a", "new\n")
    assert unstaged().paths == gits_paths() == ["src/a"]


def test_the_users_file_mode_setting_counts(repo):
    git("config", "--unset", "core.fileMode")
    git("config", "--global", "core.fileMode", "false")
    (repo / "README.md").chmod(0o755)
    assert unstaged().paths == gits_paths() == []


def test_a_conflicted_file_counts(repo):
    git("switch", "-c", "work")
    commit(repo, {"README.md": "theirs\n"})
    git("switch", "main")
    commit(repo, {"README.md": "ours\n"})
    git("merge", "work", status=1)
    change = unstaged()
    assert change.paths == gits_paths() == ["README.md"]
    assert "theirs" in change.edits[0].added
