import pytest
from helpers import commit, git

from lore_hooks.git import history, renames
from lore_hooks.git.layout import find_layout

TEXT = "".join(f"line {number}\n" for number in range(50))


def removals(*mentions):
    return history.removals(find_layout("."), mentions)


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


@pytest.mark.parametrize(
    ("module", "limit", "said"),
    [
        (history, "MAX_COMMITS", "only the newest"),
        (history, "MAX_TREES", "only the newest"),
        (history, "MAX_BYTES", "only the newest"),
        (renames, "MAX_BLOBS", "not followed"),
        (renames, "MAX_BYTES", "not followed"),
        (renames, "MAX_COMPARISONS", "not followed"),
    ],
)
def test_work_that_is_cut_is_reported(repo, monkeypatch, module, limit, said):
    commit(repo, {"a/old": TEXT})
    git("mv", "a/old", "a/new")
    commit(repo, {"a/new": TEXT + "more"})
    monkeypatch.setattr(module, limit, 1)
    _, (cut,) = removals("a/old", "a/never")
    assert said in cut
