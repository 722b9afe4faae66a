"""Refs are read as git reads them, and only the few that are needed."""

import os
import random

import pytest
from git_helpers import in_little_memory, layout, object_id
from helpers import commit, git, git_version, new_repository, write

from lore_hooks.git import compare, packed_refs, refs
from lore_hooks.git import reftable as tables

SORTED = "# pack-refs with: peeled fully-peeled sorted \n"


def counted(monkeypatch, module, name):
    calls = []
    original = getattr(module, name)

    def counting(*arguments):
        calls.append(name)
        return original(*arguments)

    monkeypatch.setattr(module, name, counting)
    return calls


@pytest.mark.parametrize("header", [SORTED, "# pack-refs with: peeled \n", ""])
def test_every_packed_ref_is_found_and_no_other(tmp_path, header):
    seeded = random.Random(0)
    expected = {f"refs/tags/v{number}": seeded.randbytes(20).hex() for number in range(300)}
    names = list(expected)
    if header == SORTED:
        names.sort()
    lines = [f"{expected[name]} {name}\n" + seeded.choice(["", f"^{'f' * 40}\n"]) for name in names]
    write(tmp_path / "packed-refs", header + "".join(lines))
    for name, value in expected.items():
        assert packed_refs.lookup(tmp_path, name) == value
        assert packed_refs.lookup(tmp_path, name + "x") == ""
    for name in ("refs/a", "refs/tags/v", "refs/z"):
        assert packed_refs.lookup(tmp_path, name) == ""


def test_packed_refs_that_are_empty_or_no_file(tmp_path):
    write(tmp_path / "empty/packed-refs", "")
    os.mkfifo(tmp_path / "packed-refs")
    for folder in (tmp_path / "empty", tmp_path / "missing", tmp_path):
        assert packed_refs.lookup(folder, "refs/heads/main") == ""


def test_few_of_many_packed_refs_are_read(repo, monkeypatch):
    head = object_id("HEAD")
    lines = [f"{head} refs/tags/{number:07}\n" for number in range(200_000)]
    write(repo / ".git/packed-refs", SORTED + "".join(lines))
    lines_read = counted(monkeypatch, packed_refs, "_line_around")
    assert in_little_memory(lambda: refs.resolve(layout(), "refs/tags/0199999")) == head.encode()
    assert 1 < len(lines_read) < 40


def test_few_refs_of_a_large_reftable_are_read(tmp_path, monkeypatch):
    if git_version() < (2, 45):
        pytest.skip("reftable needs git 2.45")
    monkeypatch.chdir(new_repository(tmp_path / "repo", "--ref-format=reftable"))
    head = object_id("HEAD")
    names = [f"refs/tags/{number:07}" for number in range(20_000)]
    git("update-ref", "--stdin", stdin="".join(f"create {name} {head}\n" for name in names))
    for name in names[::37]:
        assert refs.resolve(layout(), name) == head.encode()
        assert refs.resolve(layout(), name + "x") is None
    records_read = counted(monkeypatch, tables, "_key")
    assert refs.resolve(layout(), names[-1]) == head.encode()
    assert len(records_read) < 1000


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
    assert refs.default_branch(layout()) == branch
    assert compare.on_branch(layout()).paths == ["ours"]


def test_origin_comes_first_unless_its_head_is_gone(repo):
    for remote in ("backup", "origin"):
        folder = f"refs/remotes/{remote}"
        git("update-ref", f"{folder}/{remote}-trunk", "HEAD")
        git("symbolic-ref", f"{folder}/HEAD", f"{folder}/{remote}-trunk")
    assert refs.default_branch(layout()) == "origin-trunk"
    git("update-ref", "-d", "refs/remotes/origin/origin-trunk")
    assert refs.default_branch(layout()) == "backup-trunk"
