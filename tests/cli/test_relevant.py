"""`lore relevant` on a range and on a diff."""

from contextlib import suppress

import pytest
from growth import assert_linear, near_matches
from helpers import commit, git, lore, names, run, write

from lore_hooks.cli import options
from lore_hooks.search import change as search_change
from lore_hooks.util.errors import LoreError

PATH = "src/naïve token.py"


@pytest.fixture(autouse=True)
def branch(repo, store):
    write(store / "pinned.md", f"---\nname: pinned\npaths: [{PATH}]\n---\nA fact.\n")
    commit(repo, {PATH: "one\n\ntwo\n"})
    git("switch", "-c", "work")
    commit(repo, {PATH: "one\n\nnew\ntwo\n"})


def test_a_range():
    assert names("relevant", "--range", "main...HEAD") == ["pinned"]
    done = lore("relevant", "--range", "HEAD..HEAD")
    assert done.stdout == "No relevant memories.\n"
    assert "no file changes in the range" in done.stderr


@pytest.mark.parametrize("revisions", ["mian...HEAD", "--branches", "", "main work HEAD", "src"])
def test_a_range_that_git_does_not_know_is_an_error(revisions):
    assert "cannot be read" in lore("relevant", f"--range={revisions}", status=1).stderr


@pytest.mark.parametrize("path", ["main...HEAD", "mian..", "HEAD~99", "main", "HEAD^!", "-"])
def test_a_revision_given_as_a_path_is_refused(path):
    assert ("--diff" if path == "-" else "--range") in lore("relevant", path, status=1).stderr


@pytest.mark.parametrize("path", ["./main", "app/[...slug].tsx", "../new.py", "pkg/...", "a..b"])
def test_a_path_with_dots_is_still_a_path(repo, path):
    write(repo / "a..b", "")
    assert lore("relevant", path).stdout == "No relevant memories.\n"


@pytest.mark.parametrize(
    "command",
    [
        "diff main",
        "diff --no-prefix main",
        "-c diff.mnemonicPrefix=true diff main",
        "-c diff.suppressBlankEmpty=true diff main",
        "show",
        "format-patch --stdout main",
    ],
)
def test_a_diff_in_any_of_gits_forms(command):
    diff = git(*command.split()).stdout
    assert search_change.from_text(diff).edits == [(PATH, "new", "", (3,), ())]
    assert names("relevant", "--diff", "-", stdin=diff, env={"PATH": ""}) == ["pinned"]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_diff_that_powershell_saved(tmp_path, codec):
    diff = git("diff", "main").stdout.replace("\n", "\r\n").rstrip()
    assert names("relevant", "--diff", write(tmp_path / "diff", diff.encode(codec))) == ["pinned"]


def test_a_diff_that_is_not_from_git(tmp_path):
    write(tmp_path / "a/x.py", "old\n")
    write(tmp_path / "b/x.py", "new\n")
    diff = run("diff", "-ru", "a", "b", cwd=tmp_path, status=1).stdout
    assert search_change.from_text(diff).edits == [("x.py", "new", "old", (1,), (1,))]


def test_only_a_rename_changes_the_old_path():
    header = "diff --git a/x b/y\nsimilarity index 100%\n{0} from x\n{0} to y\n"
    assert search_change.from_text(header.format("rename")).renames == {"y": "x"}
    for diff in (header.format("copy"), "--- x\n+++ y\n@@ -1 +1 @@\n-a\n+b\n"):
        change = search_change.from_text(diff)
        assert (change.paths, change.renames) == (["y"], {})


def test_a_combined_diff_gives_its_paths_and_a_warning(repo):
    git("switch", "main")
    commit(repo, {PATH: "one\n\nother\ntwo\n"})
    git("merge", "work", status=1)
    done = lore("relevant", "--diff", "-", stdin=git("diff").stdout)
    assert "pinned" in done.stdout
    assert "combined diff were not read" in done.stderr


def test_what_is_not_a_whole_diff_is_an_error(tmp_path):
    whole = git("diff", "main").stdout
    for data, cause in (
        (b"Dear diary", "not a unified diff"),
        (git("diff", "--color", "main").stdout, "--no-color"),
        (whole.removesuffix(" two\n"), "damaged"),
        (b"\x89PNG\0", "binary"),
        (b"x" * (options.MAX_DIFF_BYTES + 1), "larger than"),
    ):
        path = write(tmp_path / "input", data)
        said = lore("relevant", "--diff", path, status=1).stderr
        assert f"{path} cannot be used" in said
        assert cause in said


def test_an_empty_diff_does_not_fall_back_on_the_branch():
    done = lore("relevant", "--diff", "-")
    assert done.stdout == "No relevant memories.\n"
    assert "no file changes in the diff" in done.stderr


def test_reading_a_diff_is_linear():
    def read(source):
        with suppress(LoreError):
            search_change.from_text(source)

    pieces = ["diff --git ", "a/", " b/", "://", "\n", "index x\n", "--- ", "+++ ", '"', "\\"]
    for opening, unit in near_matches([*pieces, "Binary files ", " and ", "\t", "@@ -1"], 25):
        assert_linear(read, opening, unit, "\n")
    assert_linear(read, "Binary files ", " and ", "\n")
