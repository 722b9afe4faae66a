"""The staged change and a branch's change agree with git."""

import pytest
from helpers import commit, git, git_version, new_repository, stage, write

from lore_hooks.git import commits, compare, refs
from lore_hooks.git.layout import find_layout
from lore_hooks.util.errors import LoreError


def gits_paths(*arguments):
    return sorted(git("diff", "--name-only", "--no-renames", *arguments).stdout.splitlines())


FORMATS = {
    "plain": [],
    "sha256": ["--object-format=sha256"],
    "reftable": ["--ref-format=reftable"],
    "reftable sha256": ["--ref-format=reftable", "--object-format=sha256"],
}
INDEXES = {
    "plain": [],
    "version 4": ["update-index", "--index-version", "4"],
    "sparse": ["sparse-checkout", "set", "--sparse-index", "src", "new"],
    "packed": ["gc", "-q"],
    "precious": ["config", "extensions.preciousObjects", "true"],
}
LONG = "src/" + "/".join(["long" * 50] * 2)


@pytest.fixture(params=FORMATS)
def any_format(request, tmp_path, monkeypatch):
    if "reftable" in request.param and git_version() < (2, 45):
        pytest.skip("reftable needs git 2.45")
    repo = new_repository(tmp_path / "repo", *FORMATS[request.param])
    monkeypatch.chdir(repo)
    commit(repo, {"src/a": "1", "src/gone": "2", "far/away": "3", LONG: "4", "TREE": "5"})
    return repo


@pytest.mark.parametrize("index", INDEXES)
def test_staged_agrees_with_git(any_format, index):
    repo = any_format
    git(*INDEXES[index] or ["status"])
    (repo / "src/gone").unlink()
    stage(repo, {"src/a": "changed", "new/file": "added"})
    write(repo / "src/intended", "later")
    # Without the cached tree, with it, and with a part of it. The intent comes last because
    # write-tree in git 2.39 corrupts a sparse index that holds one.
    for step in (["--version"], ["write-tree"], ["add", "-N", "src/intended"]):
        git(*step)
        found = sorted(compare.staged(find_layout(str(repo))).paths)
        assert found == gits_paths("--cached") == ["new/file", "src/a", "src/gone"]


def test_branch_agrees_with_git(any_format, tmp_path):
    repo, tree = any_format, tmp_path / "tree"
    head = git("rev-parse", "HEAD").stdout.strip()
    git(
        "update-ref",
        "--stdin",
        stdin="".join(f"create refs/heads/a{n} {head}\n" for n in range(900)),
    )
    git("worktree", "add", "-b", "work", tree)
    commit(tree, {"one": "1"})
    commit(repo, {"on-main": "1"})
    git("merge", "main", "-m", "merge", cwd=tree)
    commit(tree, {"two": "2"})
    commit(repo, {"later-on-main": "1"})
    git("pack-refs", "--all")
    layout = find_layout(str(tree))
    assert refs.current_branch(layout) == "work"
    assert compare.on_branch(layout).paths == gits_paths("main...work") == ["one", "two"]


def test_origin_head_names_the_default_branch(repo, tmp_path):
    git("branch", "-m", "trunk")
    git("clone", repo, tmp_path / "clone")
    git("switch", "-c", "main", cwd=tmp_path / "clone")
    commit(tmp_path / "clone", {"one": "1"})
    assert compare.on_branch(find_layout(str(tmp_path / "clone"))).paths == ["one"]


def test_unborn_head(tmp_path):
    git("init", tmp_path / "new")
    stage(tmp_path / "new", {"first": "1"})
    layout = find_layout(str(tmp_path / "new"))
    assert (compare.staged(layout).paths, compare.on_branch(layout).paths) == (["first"], ())


def test_shallow_and_partial_clones(repo, tmp_path):
    commit(repo, {"file": "old\n"})
    git("switch", "-c", "work")
    commit(repo, {"file": "new\n"})
    commit(repo, {"file": "newer\n"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--depth=1", "--no-single-branch", f"file://{repo}", tmp_path / "shallow")
    git("clone", "--filter=blob:none", f"file://{repo}", tmp_path / "partial")
    for name in ("shallow", "partial"):
        git("remote", "set-head", "origin", "main", cwd=tmp_path / name)
    with pytest.raises(LoreError, match="no commit shared"):
        compare.on_branch(find_layout(str(tmp_path / "shallow")))
    partial = compare.on_branch(find_layout(str(tmp_path / "partial")))
    assert partial.paths == ["file"]
    assert partial.cuts[0].endswith("as in file: this partial clone has not fetched it")


def test_the_empty_tree_needs_no_file(any_format):
    empty = git("hash-object", "-t", "tree", "--stdin").stdout.strip()
    paths = git("ls-files").stdout.splitlines()
    git("switch", "-c", "wiped")
    git("update-ref", "HEAD", git("commit-tree", empty, "-p", "HEAD", "-m", "Wipe").stdout.strip())
    assert compare.on_branch(find_layout(".")).paths == paths


def test_limits(repo, monkeypatch):
    git("switch", "-c", "work")
    commit(repo, {"one": "1"})
    commit(repo, {f"many/{number}": "x" for number in range(compare.MAX_FILES)})
    change = compare.on_branch(find_layout(str(repo)))
    assert (len(change.paths), len(change.cuts)) == (compare.MAX_FILES, 2)
    monkeypatch.setattr(commits, "MAX_COMMITS", 1)
    with pytest.raises(LoreError, match="within 1"):
        compare.on_branch(find_layout(str(repo)))


def test_a_hook_skips_an_index_that_is_too_large_to_compare(repo, monkeypatch):
    monkeypatch.setattr(compare, "MAX_STAGING_ENTRIES_IN_HOOK", 1)
    stage(repo, {"new": "x"})
    layout = find_layout(str(repo))
    with pytest.raises(LoreError, match="too many to compare"):
        compare.staged(layout, in_hook=True)
    assert compare.staged(layout).paths == ["new"]
