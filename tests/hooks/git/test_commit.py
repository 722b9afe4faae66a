"""No memory text ever ends up in a commit, shown with real git."""

import pytest
from helpers import commit, git, git_version, lore, mirrors, run, script, stage, write, write_memory

BREAKS = ["\n", "\r", "\r\n", "\v", "\f", "\x1c", "\x1e", "\x85", "\u2028", "\u2029"]
FILE = "src/auth/token.py"


@pytest.fixture(autouse=True)
def reminder(repo, store, tmp_path, monkeypatch):
    commit(repo, {FILE: "start\n"})
    write_memory(
        store, "PRIVATE", f"BODY about {FILE}", description="".join(f"{b}LEAK" for b in BREAKS)
    )
    lore("hooks", "install")
    # Keeps what it was shown, and types a subject above it.
    editor = (
        f'#!/bin/sh\ncp "$1" {tmp_path}/shown\n{{ echo subject; cat {tmp_path}/shown; }} > "$1"\n'
    )
    monkeypatch.setenv("GIT_EDITOR", str(script(tmp_path / "editor", editor)))
    stage(repo, {FILE: "changed\n"})


def assert_no_leak():
    messages = git("log", "--all", "--reflog", "--format=%B").stdout
    assert not [word for word in ("PRIVATE", "LEAK", "BODY", "|lore|") if word in messages]


HINT = (
    "# Please enter the commit message for your changes. Lines starting\n"
    "# with '#' will be ignored, and an empty message aborts the commit.\n"
)
SIDE = "git commit -qm a; git switch -qc side HEAD~; git commit -q --allow-empty -m b; "
CONFLICT = f"git commit -qm a; git switch -qc side HEAD~; echo b > {FILE}; git commit -qam b; "
FAILED = "GIT_EDITOR=false git commit; "
WAYS = [
    "git commit",
    "git reset -q; git commit -a",
    f"git reset -q; git commit {FILE}",
    "git commit -v",
    "git commit -v -v -s",
    "git commit -m text",
    "git commit -m text -e",
    "git commit -F ../hint",
    "git commit -F ../hint -e",
    "git commit --amend",
    "git commit --amend --no-edit",
    "git commit --no-edit --allow-empty-message",
    "git commit -C HEAD",
    "git commit -c HEAD",
    "git commit --fixup HEAD",
    "git commit --fixup amend:HEAD",
    "git commit --squash HEAD",
    "git commit -t ../hint",
    "git -c commit.template=../hint commit",
    "git commit --no-status",
    "git commit --no-status -v",
    *(f"git commit --cleanup={mode}" for mode in ("verbatim", "whitespace", "scissors", "strip")),
    "git commit -v --cleanup=verbatim",
    "git -c 'core.commentChar=;' commit",
    "git -c core.commentChar=auto commit",
    "git -c core.commentChar=x commit",
    "git -c core.commentString=// commit",
    "GIT_EDITOR=true git commit --allow-empty-message",
    "GIT_EDITOR=: git commit --allow-empty-message",
    "LANGUAGE=de LC_ALL=C.utf8 git commit",
    FAILED + "git commit --allow-empty-message -F .git/COMMIT_EDITMSG",
    FAILED + "LORE_HOOKS=0 git commit -n --allow-empty-message -F .git/COMMIT_EDITMSG",
    "GIT_EDITOR=false git -c 'core.commentChar=;' commit; git commit -eF .git/COMMIT_EDITMSG",
    SIDE + "git merge --edit main",
    SIDE + "git merge --squash main; git commit",
    SIDE + "git cherry-pick -e main",
    "git commit -qm a; git revert -e HEAD",
    CONFLICT + "git merge main; git commit -a",
    CONFLICT + "git cherry-pick main; git add -A; git cherry-pick --continue",
    CONFLICT + "git rebase main; git add -A; git rebase --continue",
    "git commit -qm a; GIT_SEQUENCE_EDITOR='sed -i.old s/^pick/reword/' git rebase -i HEAD~",
    "git commit -qm a; GIT_SEQUENCE_EDITOR='sed -i.old 2s/^pick/squash/' git rebase -i HEAD~2",
]


@pytest.mark.parametrize("cleanup", ["default", "strip", "whitespace", "verbatim", "scissors"])
@pytest.mark.parametrize("way", WAYS)
def test_nothing_reaches_a_commit(way, cleanup, tmp_path):
    write(tmp_path / "hint", "text\n\n" + HINT)
    git("config", "commit.cleanup", cleanup)
    before = git("rev-parse", "HEAD").stdout
    run("sh", "-c", way)
    assert git("rev-parse", "HEAD").stdout != before
    assert_no_leak()


@pytest.mark.parametrize("way", [*WAYS[:4], "git commit --cleanup=scissors"])
def test_comments_in_the_editor(way, tmp_path):
    assert "lore" not in run("sh", "-c", way).stderr
    assert (
        f"# |lore|   PRIVATE: {'LEAK ' * len(BREAKS)}({FILE})\n" in (tmp_path / "shown").read_text()
    )
    assert git("log", "-1", "--format=%s").stdout == "subject\n"


def test_a_longer_comment_prefix(tmp_path):
    if git_version() < (2, 45):
        pytest.skip("core.commentString needs git 2.45")
    git("-c", "core.commentString=//", "commit")
    assert "\n// |lore|   PRIVATE" in (tmp_path / "shown").read_text()


def test_the_terminal_is_told_once_a_day_for_each_branch(repo):
    said = git("commit", "-m", "a").stderr
    assert said.startswith("lore: 1 memory about this commit\n  PRIVATE: LEAK")
    assert "BODY" not in said
    stage(repo, {FILE: "again\n"})
    assert git("commit", "-m", "b").stderr == ""
    git("switch", "-c", "other")
    stage(repo, {FILE: "and again\n"})
    assert "PRIVATE" in git("commit", "-m", "c").stderr


@pytest.mark.parametrize(("setting", "on_terminal"), [("terminal", True), ("off", False)])
def test_settings(setting, on_terminal, tmp_path):
    lore("config", "set", "commit.show", setting)
    assert ("PRIVATE" in git("commit").stderr) == on_terminal
    assert "PRIVATE" not in (tmp_path / "shown").read_text()


@pytest.mark.parametrize("command", ["merge --no-ff main", "cherry-pick main", "rebase side main"])
def test_silent_for_merges_and_replays(command):
    run("sh", "-c", SIDE, env={"LORE_HOOKS": "0"})
    assert "PRIVATE" not in git(*command.split()).stderr


def test_old_lines_go_even_with_bad_settings_and_the_rest_stays(repo, tmp_path):
    write(repo / ".git/lore/config.toml", "not toml")
    message = write(tmp_path / "m", b"Explain |lore| caf\xe9\r\n# |lore|   PRIVATE: LEAK\n# mine\n")
    assert run("lore-prepare-commit-msg", message, "message").stderr.count("\n") == 1
    assert message.read_bytes() == b"Explain |lore| caf\xe9\r\n# mine\n"


def test_a_repository_that_cannot_be_read(repo, tmp_path):
    write(repo / ".git/index", "garbage")
    message = write(tmp_path / "m", "\n" + HINT)
    (said,) = run("lore-prepare-commit-msg", message).stderr.splitlines()
    assert said.startswith("lore: git diff-index failed: ")
    assert message.read_text() == "\n" + HINT


def test_a_bug_costs_one_line_and_leaves_the_message_whole(tmp_path):
    message = write(tmp_path / "m", "\n" + HINT)
    program = (
        "import os, sys; from lore_hooks import recall; from lore_hooks.hooks import entry\n"
        "recall.relevant_in_view = None; os.dup2(1, 2)\n"
        "sys.exit(entry.prepare_commit_msg())"
    )
    (line,) = run("python", "-c", program, message).stdout.splitlines()
    assert line.startswith("lore: unexpected TypeError")
    assert message.read_text() == "\n" + HINT


def test_off_still_refreshes():
    lore("config", "set", "commit.show", "off")
    git("commit", "-m", "a")
    assert b"PRIVATE" in mirrors()[0].read_bytes()
