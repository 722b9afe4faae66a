import pytest
from helpers import commit, git, write

from lore_hooks.git import commands, history
from lore_hooks.git.layout import find_layout

TEXT = "".join(f"line {number}\n" for number in range(50))


def removals(*mentions):
    return history.find_removals(find_layout("."), mentions)


@pytest.mark.parametrize("offsets", ["true", "false"])
def test_a_packed_history(repo, offsets):
    commit(repo, {f"src/{number}.py": str(number) for number in range(30)} | {"src/a.py": TEXT})
    for old, new in ("ab", "bc", "cd"):
        git("mv", f"src/{old}.py", f"src/{new}.py")
        commit(repo, {f"src/{new}.py": TEXT + new})
    git("-c", f"repack.useDeltaBaseOffset={offsets}", "repack", "-adf")
    found, cuts = removals("src/a.py")
    assert (found["src/a.py"].moved_to, cuts) == ("src/d.py", [])


def test_a_move_is_named_only_if_it_is_clear(repo):
    commit(repo, {"a/moved": TEXT, "a/alike": TEXT + "x", "a/copied": "two", "a/empty": ""})
    git("rm", "-r", "a")
    commit(repo, {"b/new": TEXT, "b/one": "two", "b/other": "two", "b/blank": ""})
    found, _ = removals("a/moved", "a/alike", "a/copied", "a/empty")
    assert {path: (one.moved_to, one.may_have_moved) for path, one in found.items()} == {
        "a/moved": ("b/new", False),
        "a/alike": (None, False),
        "a/copied": (None, True),
        "a/empty": (None, True),
    }


def test_a_folder_of_identical_files_moves_by_name(repo):
    commit(repo, {"a/x/same": "1", "a/y/same": "1"})
    git("mv", "a", "b")
    commit(repo, {})
    found, _ = removals("a/x/same", "a/y/same")
    assert [found[path].moved_to for path in sorted(found)] == ["b/x/same", "b/y/same"]


def test_a_file_that_moved_and_was_then_deleted(repo):
    commit(repo, {"a/old": TEXT})
    git("mv", "a/old", "a/new")
    commit(repo, {})
    git("rm", "a/new")
    commit(repo, {})
    found, _ = removals("a/old")
    assert (found["a/old"].moved_to, found["a/old"].may_have_moved) == (None, False)


def test_work_that_is_cut_is_reported(repo, monkeypatch):
    commit(repo, {"a/one": TEXT, "a/two": TEXT[::-1]})
    git("rm", "-r", "a")
    commit(repo, {"b/three": TEXT + "more", "b/four": TEXT[::-1] + "more"})
    monkeypatch.setattr(history, "MAX_COMMITS", 1)
    monkeypatch.setattr(commands, "RENAME_LIMIT", 1)
    monkeypatch.setattr(commands, "_RENAME_OPTIONS", ["-M", "-l1"])
    found, cuts = removals("a/one", "a/never")
    assert (found["a/one"].may_have_moved, cuts) == (True, ["only the newest 1 commits were read"])


def test_a_partial_clone_shows_deletions_without_following_moves(repo, tmp_path, monkeypatch):
    commit(repo, {"a/old": TEXT})
    git("mv", "a/old", "a/new")
    commit(repo, {"a/new": TEXT + "more"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", f"file://{repo}", tmp_path / "partial")
    monkeypatch.chdir(tmp_path / "partial")
    found, (cut,) = removals("a/old")
    assert found["a/old"].may_have_moved
    assert cut.startswith("moves were not followed")


def test_a_shallow_clone_says_so(repo, tmp_path, monkeypatch):
    commit(repo, {})
    git("clone", "--depth=1", f"file://{repo}", tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    assert removals("a/old") == ({}, ["this is a shallow clone"])


def test_a_file_that_any_ignore_rule_covers_is_left_out(repo, tmp_path):
    paths = ["a/nested.log", "a/kept.log", "b/excluded", ":odd/x", "link/file"]
    commit(repo, dict(zip(paths, "12345", strict=True)))
    git("--literal-pathspecs", "rm", *paths)
    (repo / "link").symlink_to(tmp_path)
    commit(repo, {".gitignore": "x\n", "a/.gitignore": "*.log\n!kept.log\n"})
    write(repo / ".git/info/exclude", "excluded\n")
    assert sorted(removals(*paths)[0]) == ["a/kept.log", "link/file"]
