"""The staged change and a branch's change agree with git."""

import os

import pytest
from git_helpers import gits_paths, layout, object_id
from helpers import commit, git, git_version, new_repository, stage, write

from lore_hooks.git import commands, refs
from lore_hooks.git.layout import find_layout
from lore_hooks.search import change as search_change
from lore_hooks.search import git_changes
from lore_hooks.util.errors import LoreError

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
        found = sorted(git_changes.staged(find_layout(str(repo))).paths)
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
    linked = find_layout(str(tree))
    assert refs.current_branch(linked) == "work"
    assert git_changes.on_branch(linked).paths == gits_paths("main...work") == ["one", "two"]


def test_a_cherry_pick_is_noticed(any_format):
    assert not refs.is_merging_or_rebasing(layout())
    git("update-ref", "CHERRY_PICK_HEAD", "HEAD")
    assert refs.is_merging_or_rebasing(layout())


def test_origin_head_names_the_default_branch(repo, tmp_path):
    git("branch", "-m", "trunk")
    git("clone", repo, tmp_path / "clone")
    git("switch", "-c", "main", cwd=tmp_path / "clone")
    commit(tmp_path / "clone", {"one": "1"})
    assert git_changes.on_branch(find_layout(str(tmp_path / "clone"))).paths == ["one"]


def test_unborn_head(tmp_path):
    git("init", tmp_path / "new")
    stage(tmp_path / "new", {"first": "1"})
    new = find_layout(str(tmp_path / "new"))
    assert (git_changes.staged(new).paths, git_changes.on_branch(new).paths) == (["first"], ())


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
        git_changes.on_branch(find_layout(str(tmp_path / "shallow")))
    with pytest.raises(LoreError, match="lacks its parent"):
        git_changes.in_range(find_layout(str(tmp_path / "shallow")), "HEAD")
    partial = git_changes.on_branch(find_layout(str(tmp_path / "partial")))
    assert partial.paths == ["file"]
    assert partial.cuts[0].startswith("some changed lines were not read: git diff-tree failed")
    missing = git("rev-list", "--objects", "--missing=print", "--all", cwd=tmp_path / "partial")
    assert f"?{object_id('main:file')}" in missing.stdout.split()


def test_the_empty_tree_needs_no_file(any_format):
    empty = git("hash-object", "-t", "tree", "--stdin").stdout.strip()
    paths = git("ls-files").stdout.splitlines()
    git("switch", "-c", "wiped")
    git("update-ref", "HEAD", git("commit-tree", empty, "-p", "HEAD", "-m", "Wipe").stdout.strip())
    assert git_changes.on_branch(find_layout(".")).paths == paths


def test_a_staged_change_of_mode_counts(repo):
    (repo / "README.md").chmod(0o755)
    git("add", "README.md")
    assert git_changes.staged(layout()).paths == gits_paths("--cached") == ["README.md"]


def test_replace_refs_are_followed(repo):
    git("switch", "--orphan", "work")
    commit(repo, {"README.md": "hello\n", "one": "1"})
    git("replace", "--graft", "HEAD", "main")
    assert git_changes.on_branch(layout()).paths == gits_paths("main...work") == ["one"]


def test_skewed_dates_do_not_move_the_merge_base(repo):
    def commit_in(year, name):
        stage(repo, {name: name})
        git("commit", "-m", name, env={"GIT_COMMITTER_DATE": f"{year}-01-01T00:00:00"})

    def side_commit(subject):
        return git("commit-tree", "side^{tree}", "-p", "side", "-m", subject).stdout.strip()

    commit_in(2030, "old")
    git("branch", "side")
    commit_in(2001, "shared")
    git("switch", "-c", "work")
    git("merge", "--no-ff", "-m", "Merge", side_commit("x"))
    commit_in(2032, "own")
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Merge", side_commit("y"))
    git("switch", "work")
    assert git_changes.on_branch(layout()).paths == gits_paths("main...work") == ["own"]


LINES = [f"line {number}\n" for number in range(1, 31)]
NAMES = ["plan b/x y", 'say "hi"', "tab\there", "new\nline", "é", os.fsdecode(b"\xff"), "a/b/c"]


def test_line_numbers_and_renames_are_kept(repo):
    commit(repo, {"old.py": "".join(LINES), "gone": "-- a comment\n"})
    git("mv", "old.py", "new.py")
    git("rm", "gone")
    stage(
        repo, {"new.py": "".join(["++ top\n", *LINES[:9], *LINES[10:20], "a\rb\r\n", *LINES[20:]])}
    )
    change = git_changes.staged(layout())
    assert (change.paths, change.renames) == (["gone", "old.py", "new.py"], {"new.py": "old.py"})
    assert change.edits == [
        ("gone", "", "-- a comment", (), (1,)),
        ("new.py", "++ top\na\rb", "line 10", (1, 21), (10,)),
    ]


@pytest.mark.parametrize("quoting", ["true", "false"])
def test_any_name_is_read_in_any_kind_of_change(repo, quoting):
    git("config", "core.quotePath", quoting)
    commit(repo, {f"{name}.moved": name.encode("unicode_escape") for name in NAMES})
    for name in NAMES:
        git("mv", f"{name}.moved", f"{name}.new")
    stage(repo, {f"{name}.png": b"\0" for name in NAMES} | dict.fromkeys(NAMES, "text\n"))
    change = git_changes.staged(layout())
    assert sorted(change.paths) == gits_paths("--cached")
    assert change.renames == {f"{name}.new": f"{name}.moved" for name in NAMES}
    assert {edit.path for edit in change.edits if edit.added == "text"} == set(NAMES)


def test_the_users_diff_settings_change_nothing(repo, tmp_path, monkeypatch):
    git("switch", "-c", "work")
    commit(repo, {"src/a.py": "".join(LINES), "src/b.py": "".join(LINES[::-1])})
    git("mv", "src/b.py", "src/c.py")
    stage(repo, {"src/a.py": "".join(["first\n", *LINES, "last\n"])})
    write(repo / "README.md", "changed\n")
    monkeypatch.chdir(repo / "src")
    readers = [git_changes.staged, git_changes.unstaged, git_changes.on_branch]
    before = [read(layout()) for read in readers]
    settings = {
        "diff.noprefix": "true",
        "diff.relative": "true",
        "diff.renames": "false",
        "diff.renameLimit": "1",
        "diff.interHunkContext": "99",
        "diff.external": "false",
        "diff.orderFile": write(tmp_path / "order", "src/c.py\n"),
        "color.ui": "always",
        "log.showSignature": "true",
        "i18n.logOutputEncoding": "UTF-16",
        "core.bigFileThreshold": "1",
        "core.attributesFile": write(tmp_path / "attributes", "* -diff\n"),
        "diff.default.binary": "true",
    }
    for key, value in settings.items():
        git("config", "--global", key, value)
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=9")
    assert [read(layout()) for read in readers] == before
    assert all(change.lines for change in before)


def test_a_large_change_shares_its_budget_among_all_files(repo):
    filler = "".join(f"filler line number {number}\n" for number in range(400))
    files = {f"a/{number:03}": f"head {number}\n{filler}" for number in range(600)}
    stage(repo, files | {"z/last": "needle\n"})
    change = git_changes.staged(layout())
    assert [*change.paths, *change.further_paths] == gits_paths("--cached")
    assert len(change.paths) == search_change.MAX_RANKED_PATHS
    firsts = [edit.added.partition("\n")[0] for edit in change.edits]
    assert firsts == [*(f"head {number}" for number in range(600)), "needle"]
    assert sum(len(edit.added) for edit in change.edits) <= search_change.MAX_TEXT
    assert "of a file's changed lines count, as in a/000" in change.cuts[-1]


def test_a_cut_at_any_place_keeps_the_line_numbers_right(repo, monkeypatch):
    commit(repo, {"file": "".join(LINES).rstrip()})
    new = [f"new {number}" if number % 3 == 0 else f"line {number}" for number in range(1, 31)]
    stage(repo, {"file": "\n".join(new)})
    data = commands.get_patch(layout(), commands.compare_index(layout()), 9).data
    for size in range(1, 200):
        monkeypatch.setattr(search_change, "MAX_TEXT_PER_FILE", size)
        (edit,) = search_change.from_git(data, is_complete=True).edits
        lines = edit.added.split("\n") if edit.added_line_numbers else []
        for number, line in zip(edit.added_line_numbers, lines, strict=True):
            assert new[number - 1].startswith(line)
    assert edit.added_line_numbers == tuple(range(3, 31, 3))


def test_removed_lines_do_not_crowd_out_added_ones(repo):
    commit(repo, {"file": "".join(LINES) * 2000})
    stage(repo, {"file": "needle\n"})
    assert git_changes.staged(layout()).edits[0].added == "needle"


def test_files_past_a_limit_are_reported(repo, monkeypatch):
    stage(repo, {f"many/{number:04}": f"{number}\n" * 50 for number in range(900)})
    monkeypatch.setattr(commands, "MAX_PATCH_BYTES", 1000)
    change = git_changes.staged(layout())
    assert 0 < len(change.edits) < len(change.paths) + len(change.further_paths) == 900
    assert change.cuts[-1] == "some changed lines were not read: the change is too large"
    monkeypatch.setattr(commands, "MAX_PATCH_BYTES", 10**9)
    monkeypatch.setattr(search_change, "MAX_FILES", 3)
    change = git_changes.staged(layout())
    assert "only the first 3 changed files count" in change.cuts
    assert change.cuts[-1].endswith("the change is too large")


def test_a_damaged_blob_costs_lines_but_no_paths(repo):
    stage(repo, {"bad": "one\n", "good": "two\n"})
    name = object_id(":bad")
    (repo / ".git/objects" / name[:2] / name[2:]).unlink()
    (repo / "bad").unlink()  # Or git would read this in its place.
    change = git_changes.staged(layout())
    assert change.paths == ["bad", "good"]
    assert name in change.cuts[0]


@pytest.mark.parametrize(
    ("revisions", "paths", "about"),
    [
        ("main...work", ["one", "two"], "two\none"),
        ("main...", ["one", "two"], "two\none"),
        ("main..work", ["later", "one", "two"], "two\none"),
        ("main work", ["later", "one", "two"], "two\none"),
        ("work ^main", ["later", "one", "two"], "two\none"),
        ("main^{tree} work^{tree}", ["later", "one", "two"], ""),
        ("work~1^!", ["one"], "one"),
        ("work~1", ["one"], "one"),
        (":/^two|not there", ["two"], "two"),
        ("main~1", ["README.md"], "change"),
    ],
)
def test_a_range(repo, revisions, paths, about):
    git("branch", "work")
    for branch, name in (("main", "later"), ("work", "one"), ("work", "two")):
        git("switch", branch)
        stage(repo, {name: name})
        git("commit", "-m", name)
    change = git_changes.in_range(layout(), revisions)
    assert (change.paths, change.about, change.cuts) == (paths, about, [])
