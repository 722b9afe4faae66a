"""Refs are read as git reads them, and without git where dulwich is right."""

import os
import subprocess

import pytest
from git_helpers import layout, object_id
from helpers import commit, git, git_version, lore, new_repository, write, write_memory

from lore_hooks.git import refs
from lore_hooks.git.layout import find_layout, linked_worktrees
from lore_hooks.search import git_changes


@pytest.mark.parametrize("extension", ["objectFormat=sha1", "preciousObjects=true"])
def test_ref_files_are_read_without_git(repo, tmp_path, monkeypatch, extension):
    git("config", "core.repositoryFormatVersion", "1")
    git("config", *f"extensions.{extension}".split("="))
    git("worktree", "add", "-b", "work", tmp_path / "tree")
    git("pack-refs", "--all")
    head = object_id("HEAD")
    monkeypatch.setenv("PATH", "")
    linked = find_layout(str(tmp_path / "tree"))
    assert (linked.root, linked_worktrees(linked)) == (str(repo), [linked.top])
    assert (refs.current_branch(linked), refs.head(linked)) == ("work", head)
    assert refs.default_branch(linked) == ("main", [head])


def test_a_head_that_is_a_symbolic_link(repo):
    git("-c", "core.preferSymlinkRefs=true", "switch", "-c", "work")
    assert (repo / ".git/HEAD").is_symlink()
    assert refs.current_branch(layout()) == "work"
    head = object_id("HEAD")
    git("pack-refs", "--all")
    assert (refs.current_branch(layout()), refs.head(layout())) == ("work", head)


@pytest.mark.parametrize("storage", ["files", "reftable"])
def test_refs_that_are_stored_in_another_folder(tmp_path, monkeypatch, storage):
    if git_version() < (2, 54):
        pytest.skip("a refStorage URI needs git 2.54")
    (tmp_path / "refs").mkdir()
    with monkeypatch.context() as patch:
        patch.setenv("GIT_REFERENCE_BACKEND", f"{storage}://{tmp_path / 'refs'}")
        repo = new_repository(tmp_path / "repo")
    monkeypatch.chdir(repo)
    assert "://" in git("config", "extensions.refStorage").stdout
    git("switch", "-c", "work")
    commit(repo, {"one": "1"})
    assert refs.current_branch(layout()) == "work"
    assert git_changes.on_branch(layout()).paths == ["one"]


@pytest.fixture
def reftable(tmp_path, monkeypatch):
    if git_version() < (2, 45):
        pytest.skip("reftable needs git 2.45")
    monkeypatch.chdir(new_repository(tmp_path / "repo", "--ref-format=reftable"))
    return tmp_path / "repo"


def test_a_reftable_may_be_compacted_during_the_read(reftable):
    head = object_id("HEAD")
    churn = "for n in $(seq 60); do git branch b$n && git pack-refs --all; done"
    with subprocess.Popen(["sh", "-c", churn]) as writer:
        answers = set()
        while not answers or writer.poll() is None:
            answers.add((refs.current_branch(layout()), refs.head(layout())))
    assert (answers, writer.returncode) == ({("main", head)}, 0)


def test_without_git_a_reftable_costs_only_the_branch(reftable, tmp_path):
    git("worktree", "add", tmp_path / "tree")
    without_git = {"cwd": tmp_path / "tree", "env": {"PATH": ""}}
    done = lore("remember", "fact", "-d", "A fact", "Body.", **without_git)
    assert "the current branch is not known: git is not on PATH" in done.stderr
    assert "A fact" in lore("list").stdout


def test_many_packed_refs_are_left_to_git(repo, monkeypatch):
    head = object_id("HEAD")
    git("pack-refs", "--all")
    with (repo / ".git/packed-refs").open("a") as file:
        file.writelines(f"{head} refs/tags/{number:07}\n" for number in range(20_000))
    monkeypatch.delattr("dulwich.refs.DiskRefsContainer.get_packed_refs")
    assert refs.default_branch(layout()) == ("main", [head])


@pytest.mark.parametrize("name", ["packed-refs", "HEAD", "config", "shallow", "info/grafts"])
@pytest.mark.parametrize("content", [b"", b"\n\xff\0 [", b"ref: "])
def test_a_damaged_file_of_gits_does_not_stop_a_read(repo, store, name, content):
    write_memory(store, "a")
    git("pack-refs", "--all")
    write(repo / ".git" / name, content)
    assert "About a" in lore("list").stdout
    lore("relevant", "--branch")


def test_a_git_file_needs_its_opening_and_may_name_any_path(tmp_path):
    repo = new_repository(tmp_path / os.fsdecode(b"caf\xe9"))
    folder = tmp_path / "other"
    write(folder / ".git", b"gitdir: " + bytes(repo / ".git") + b"\r\n")
    assert find_layout(str(folder)).git_dir == str(repo / ".git")
    write(folder / ".git", bytes(repo / ".git"))
    assert find_layout(str(folder)).git_dir is None


@pytest.mark.parametrize("remote", ["upstream", "team/mirror"])
@pytest.mark.parametrize("branch", ["trunk", "main"])
def test_any_remote_names_the_default_branch(repo, tmp_path, monkeypatch, remote, branch):
    git("branch", "-M", branch)
    git("clone", "--origin", remote, repo, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    commit(repo, {"theirs": "1"})
    git("fetch", remote)
    git("switch", "-c", "work", f"{remote}/{branch}")
    commit(tmp_path / "clone", {"ours": "1"})
    if branch == "main":
        git("remote", "set-head", remote, "--delete")
    assert refs.default_branch(layout()).name == branch
    assert git_changes.on_branch(layout()).paths == ["ours"]


def test_origin_comes_first_unless_its_head_is_gone(repo):
    for remote in ("backup", "origin"):
        folder = f"refs/remotes/{remote}"
        git("update-ref", f"{folder}/{remote}-trunk", "HEAD")
        git("symbolic-ref", f"{folder}/HEAD", f"{folder}/{remote}-trunk")
    assert refs.default_branch(layout()).name == "origin-trunk"
    git("update-ref", "-d", "refs/remotes/origin/origin-trunk")
    assert refs.default_branch(layout()).name == "backup-trunk"
