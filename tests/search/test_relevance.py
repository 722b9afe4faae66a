import pytest
from helpers import commit, git, git_version, lore, lore_json, new_repository, note, stage, write

from lore_hooks.git import compare, objects, refs
from lore_hooks.git.layout import find_layout
from lore_hooks.util.errors import LoreError


@pytest.fixture
def notes(store):
    note(store, "token", "Retry once on 401, in src/auth/token.py. See README.md.")
    note(store, "cookies", "SameSite stays Lax: auth/cookies.py sets it. See README.md.")
    note(store, "pool", "Never raise MAX_POOL_SIZE or call drainPool twice. See README.md.")
    for number in range(9):
        note(store, f"other{number}", f"Topic{number} is settled, as README.md explains at length.")


def reasons(*arguments, **options):
    return {one["name"]: one["reason"] for one in lore_json("relevant", *arguments, **options)}


def test_paths(repo, notes):
    assert reasons("src/auth/token.py") == {"token": "mentions src/auth/token.py"}
    assert reasons("src/auth/cookies.py") == {"cookies": "mentions auth/cookies.py"}
    assert reasons(repo / "src/auth") == {"token": "mentions src/auth/token.py"}
    (repo / "src").mkdir()
    assert reasons("auth/token.py", cwd=repo / "src") == {"token": "mentions src/auth/token.py"}


@pytest.mark.parametrize("path", ["README.md", "docs/unrelated.rst", "vendor/lexer/token.c"])
def test_silence_beats_noise(notes, path):
    assert reasons(path) == {}


def test_identifiers_in_the_staged_lines(repo, notes):
    stage(repo, {"db.py": "MAX_POOL_SIZE = 50\ndrain_pool()\n"})
    assert reasons() == {"pool": "names drain_pool, MAX_POOL_SIZE, as the changed lines do"}


def test_staged_first_and_else_the_branch(repo, notes):
    git("switch", "-c", "work")
    commit(repo, {"src/auth/token.py": "x = 1\n"})
    assert list(reasons()) == ["token"]
    stage(repo, {"src/auth/cookies.py": "y = 2\n"})
    assert (list(reasons()), list(reasons("--branch"))) == (["cookies"], ["token"])


def test_outside_a_repository_it_says_why(tmp_path):
    from helpers import store_of

    note(store_of(tmp_path), "a")
    assert "not a git repository" in lore("relevant").stderr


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


def test_split_index_gives_less_but_nothing_wrong(repo, notes):
    git("update-index", "--split-index")
    stage(repo, {"src/auth/token.py": "x"})
    assert "split index" in lore("relevant", "--staged").stderr
    git("write-tree")
    assert list(reasons("--staged")) == ["token"]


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
    assert compare.on_branch(find_layout(str(tmp_path / "partial"))).paths == ["file"]


def test_limits(repo, monkeypatch):
    git("switch", "-c", "work")
    commit(repo, {"one": "1"})
    commit(repo, {f"many/{number}": "x" for number in range(compare.MAX_FILES)})
    change = compare.on_branch(find_layout(str(repo)))
    assert (len(change.paths), len(change.cuts)) == (compare.MAX_FILES, 2)
    monkeypatch.setattr(objects, "MAX_COMMITS", 1)
    with pytest.raises(LoreError, match="within 1"):
        compare.on_branch(find_layout(str(repo)))


def test_a_path_that_a_few_notes_name_is_enough(repo, store, notes):
    for number in range(3):
        note(store, f"bare{number}", f"Something about token.py and topic{number}. " * 3)
    note(store, "second", "Long ago, and for other reasons, src/auth/token.py was slow.")
    assert {"token", "second"} <= reasons("src/auth/token.py").keys()
    stage(repo, {"src/auth/token.py": "x = 1\n"})
    assert {"token", "second"} <= reasons().keys()


def test_a_hook_skips_an_index_that_is_too_large_to_compare(repo, monkeypatch):
    monkeypatch.setattr(compare, "MAX_INDEX_ENTRIES_IN_HOOK", 1)
    stage(repo, {"new": "x"})
    layout = find_layout(str(repo))
    with pytest.raises(LoreError, match="too many to compare"):
        compare.staged(layout, in_hook=True)
    assert compare.staged(layout).paths == ["new"]


def test_three_by_default(store, notes):
    paths = [f"lib/part{number}.py" for number in range(5)]
    for number, path in enumerate(paths):
        note(store, f"part{number}", f"Mind {path}.")
    assert (len(reasons(*paths)), len(reasons(*paths, "--limit", "9"))) == (3, 5)


def test_a_tracked_memory_is_not_reminded_of_its_own_commit(repo, notes):
    lore("config", "set", "trusted", "true")
    note(repo / ".claude/agent-memory/reviewer", "zebra", "Call flushZebraCache in src/zebra.py.")
    stage(repo, {"src/zebra.py": "flushZebraCache()"})
    assert list(reasons("--staged")) == []
    git("reset", "--", ".claude")
    assert list(reasons("--staged")) == ["zebra"]
