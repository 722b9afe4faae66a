"""Git runs offline, takes no lock, starts no other program, and ends on time."""

import os
import subprocess

import pytest
from git_helpers import fake_git, layout
from helpers import (
    BIN,
    commit,
    git,
    lore,
    new_repository,
    run,
    script,
    snapshot,
    stage,
    write,
    write_memory,
)

from lore_hooks.git import commands
from lore_hooks.git.commands import GitError
from lore_hooks.git.layout import find_layout
from lore_hooks.search import git_changes
from lore_hooks.util import deadline


@pytest.fixture
def changed(repo, store):
    """A staged, an unstaged and a committed change on a branch, and a memory about each."""
    write_memory(store, "token", "Mind src/token.py.")
    git("switch", "-c", "work")
    commit(repo, {"src/token.py": "one\n", ".gitattributes": "* filter=mine diff=mine\n"})
    stage(repo, {"src/token.py": "two\n"})
    write(repo / "src/token.py", "six\n")
    os.utime(repo / "README.md", (1, 1))
    return repo


def read_everything(found):
    return [
        read(found).lines
        for read in (git_changes.staged, git_changes.unstaged, git_changes.on_branch)
    ]


@pytest.mark.parametrize(
    "key",
    [
        "filter.mine.clean",
        "filter.mine.process",
        "diff.mine.textconv",
        "diff.mine.command",
        "core.fsmonitor",
    ],
)
def test_no_program_is_run(changed, tmp_path, key):
    expected = read_everything(layout())
    git("config", "--global", key, script(tmp_path / "program", '#!/bin/sh\ntouch "$0.ran"\n'))
    git("config", "--global", "filter.mine.required", "true")
    assert read_everything(layout()) == expected
    assert not (tmp_path / "program.ran").exists()


def test_a_filter_that_cannot_be_turned_off_is_refused(changed):
    git("config", "filter.a=b.clean", "false")
    with pytest.raises(GitError, match="cannot be turned off"):
        git_changes.unstaged(layout())


def test_nothing_is_written_and_a_held_lock_is_no_obstacle(changed):
    before = snapshot(changed / ".git", times=True)
    expected = read_everything(layout())
    assert snapshot(changed / ".git", times=True) == before
    write(changed / ".git/index.lock", "")
    assert read_everything(layout()) == expected


def test_a_git_inside_the_clone_is_not_run(changed, monkeypatch):
    script(changed / "git", "#!/bin/sh\nexit 3\n")
    monkeypatch.setenv("PATH", f".::{os.environ['PATH']}")
    assert git_changes.staged(layout()).paths == ["src/token.py"]


def test_a_bare_repository_inside_a_clone_is_not_used(changed):
    git("clone", "--bare", new_repository(changed.parent / "other"), changed / "inner")
    assert read_everything(find_layout(str(changed / "inner"))) == read_everything(layout())
    write(changed / "inner/.git/HEAD", "nonsense")
    with pytest.raises(GitError, match="bare repository"):
        git_changes.staged(find_layout(str(changed / "inner")))


def test_a_damaged_repository_does_not_give_way_to_the_one_around_it(changed):
    write(changed / "src/.git/HEAD", "nonsense")
    with pytest.raises(GitError, match="not a git repository"):
        git_changes.staged(find_layout(str(changed / "src")))


def test_another_users_repository_is_refused(changed):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    os.chown(changed, 12345, 12345)
    with pytest.raises(GitError, match=r"safe\.directory"):
        git_changes.staged(layout())


def test_the_variables_of_another_repositorys_hook_are_not_inherited(changed, monkeypatch):
    expected = read_everything(layout())
    other = new_repository(changed.parent / "other")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    assert read_everything(layout()) == expected


def test_the_time_limit_ends_git_and_its_children(changed, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "held")
    with subprocess.Popen(["cat", tmp_path / "held"]) as reader:
        # The reader ends only when no process is left that has the pipe open.
        holder = os.open(tmp_path / "held", os.O_WRONLY)
        monkeypatch.setenv("PATH", fake_git(tmp_path, f"sleep 9999 3>{tmp_path}/held"))
        monkeypatch.setattr(deadline, "remaining", lambda: 0.5)
        with pytest.raises(GitError, match="git rev-parse ran out of time"):
            commands.resolve(layout(), "HEAD")
        os.close(holder)
        assert reader.wait(timeout=120) == 0


def test_a_watchdog_sets_the_time_that_remains():
    with deadline.Watchdog():
        assert 0 < deadline.remaining() <= 600
    assert deadline.remaining() == float("inf")


def test_a_hook_says_that_git_failed_and_shows_the_rest(changed, tmp_path):
    path = fake_git(tmp_path, "echo 'fatal: broken' >&2; exit 1")
    done = run(BIN / "lore-post-checkout", "a", "b", "1", env={"PATH": path})
    assert done.stderr.splitlines() == [
        "lore: git merge-base failed: fatal: broken",
        "lore: 1 memory for widget",
    ]


@pytest.mark.parametrize("command", ["memories", "search token", "show token", "context"])
def test_reads_need_no_git(changed, command):
    done = lore(*command.split(), env={"PATH": ""})
    assert "About token" in done.stdout
    assert "warning" not in done.stderr


def test_relevant_without_git_says_so_and_uses_the_paths(changed):
    done = lore("relevant", "--staged", "src/token.py", env={"PATH": ""})
    assert "the staged change was left out: git is not on PATH" in done.stderr
    assert "About token" in done.stdout
