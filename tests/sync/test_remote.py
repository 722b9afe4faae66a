"""Which repositories are accepted, and how the user's git settings bear on a push."""

import os

import pytest
from helpers import commit, git, run, script, write, write_memory
from machines import bare, push

from lore_hooks.memories import scanner


def fill(remote, folder, files, ref="refs/heads/trunk"):
    git("init", folder)
    commit(folder, files)
    git("push", remote, f"HEAD:{ref}", cwd=folder)


@pytest.mark.parametrize(
    ("path", "ref"),
    [
        ("src/a.py", "refs/heads/trunk"),
        ("projects/site/index.html", "refs/heads/trunk"),
        ("readme.py", "refs/heads/trunk"),
        ("a.py", "refs/heads/other"),
        ("a.py", "refs/tags/v1"),
    ],
)
def test_a_repository_with_other_files_is_refused(one, remote, tmp_path, path, ref):
    one.lore("sync", "init", remote)
    fill(remote, tmp_path / "code", {"README.md": "", path: ""}, ref)
    before = git("for-each-ref", cwd=remote).stdout
    for arguments in ([], ["--all"], ["init", remote]):
        assert f"holds '{path}'" in one.lore("sync", *arguments, status=1).stderr
    assert git("for-each-ref", cwd=remote).stdout == before


def test_a_readme_and_a_licence_are_fine_until_code_joins_them(one, remote, tmp_path):
    fill(remote, tmp_path / "start", dict.fromkeys(["README.md", "LICENSE", ".gitignore"], ""))
    assert len(one.sync().sent) == 4
    git("clone", remote, tmp_path / "later")
    push(write(tmp_path / "later/main.c", "").parent)
    assert "main.c" in one.lore("sync", status=1).stderr


def test_the_own_repository_is_refused_through_an_alias_or_a_shallow_clone(one, repo, tmp_path):
    one.configure(f"url.file://{tmp_path}/.insteadOf", "ex:")
    git("remote", "add", "empty", "ex:empty.git", cwd=one.repo)
    empty = bare(tmp_path / "empty.git")
    assert "own repository" in one.lore("sync", "init", empty, status=1).stderr
    commit(repo, {})
    git("clone", "--bare", repo, tmp_path / "fork.git")
    git("clone", "--depth=1", f"file://{repo}", tmp_path / "shallow")
    done = one.lore("sync", "init", tmp_path / "fork.git", cwd=tmp_path / "shallow", status=1)
    assert "own repository" in done.stderr


def test_settings_for_pushing_do_not_stop_a_sync(one, two, remote, tmp_path):
    script(tmp_path / "hooks/pre-push", "#!/bin/sh\nexit 1\n")
    for key, value in {
        "push.pushOption": "ci.skip",
        "push.gpgSign": "true",
        "push.recurseSubmodules": "only",
        "push.followTags": "true",
        "push.negotiate": "true",
        "push.default": "nothing",
        "remote.origin.mirror": "true",
        "core.hooksPath": tmp_path / "hooks",
    }.items():
        one.configure(key, value)
    one.sync()
    write_memory(one.store, "d")
    one.sync()
    assert len(two.sync().received) == 5


ONLY_SIGNED = """#!/bin/sh
while read old new ref; do
  for commit in $(git rev-list $new --not --all); do
    git verify-commit $commit || { echo commits must be signed; exit 1; }
  done
done
"""


@pytest.mark.parametrize("email", ["dev@example.com", None])
def test_a_user_who_signs_can_use_a_remote_that_requires_it(one, remote, tmp_path, email):
    key = tmp_path / "key"
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    signers = write(tmp_path / "signers", "* " + key.with_suffix(".pub").read_text())
    git("config", "gpg.ssh.allowedSignersFile", signers, cwd=remote)
    script(remote / "hooks/pre-receive", ONLY_SIGNED)
    assert "must be signed" in one.lore("sync", status=1).stderr
    one.configure("commit.gpgSign", "yes")
    one.configure("gpg.format", "ssh")
    one.configure("user.signingKey", key)
    one.configure("user.useConfigOnly", "true")
    if email:
        one.configure("user.name", "Dev")
        one.configure("user.email", email)
    one.sync()
    write_memory(one.store, "d")
    one.sync()
    log = git("log", "--format=%G? %ce", cwd=remote).stdout
    assert log == f"G {email or 'lore@localhost'}\n" * 2


def test_a_missing_signing_key_costs_a_warning(one, two, tmp_path):
    one.configure("commit.gpgSign", "true")
    one.configure("gpg.format", "ssh")
    one.configure("user.signingKey", tmp_path / "missing")
    assert "not signed" in one.lore("sync").stderr
    assert len(two.sync().received) == 4


@pytest.mark.parametrize(("old", "new"), [("Up", "up"), ("up", "Up"), ("Sub/x", "sub/x")])
def test_a_rename_that_only_changes_case_arrives(one, two, old, new):
    one.configure("core.ignoreCase", "true")
    path = write(one.store / f"{old}.md", "Text.")
    one.sync()
    two.sync()
    os.renames(path, one.store / f"{new}.md")
    one.sync()
    assert not one.sync().sent
    assert two.sync().received == {f"{old}.md": "deleted", f"{new}.md": "added"}


@pytest.fixture
def answer_to(monkeypatch):
    """Make a file answer to a second name that is not listed, as on a disk that ignores case."""
    hidden = []
    scan = scanner.scan

    def without_hidden(*arguments):
        return [file for file in scan(*arguments) if file.path not in hidden]

    def add(path, name):
        os.link(path, path.with_name(name))
        hidden.append(str(path.with_name(name)))

    monkeypatch.setattr(scanner, "scan", without_hidden)
    return add


def test_a_disk_that_ignores_case_sends_the_rename(one, synced, answer_to):
    answer_to((one.store / "a.md").rename(one.store / "A.md"), "a.md")
    assert one.sync().sent == {"a.md": "deleted", "A.md": "added"}


def test_a_disk_that_ignores_case_keeps_one_of_two_names(one, two, synced, answer_to):
    write(two.store / "A.md", "Another memory.")
    two.sync()
    answer_to(one.store / "a.md", "A.md")
    for _ in range(2):
        outcome = one.sync()
        assert outcome.sent == outcome.received == {}
