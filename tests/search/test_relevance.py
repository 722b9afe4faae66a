import pytest
from helpers import commit, git, lore, lore_json, note, stage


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


def test_split_index_gives_less_but_nothing_wrong(repo, notes):
    git("update-index", "--split-index")
    stage(repo, {"src/auth/token.py": "x"})
    assert "split index" in lore("relevant", "--staged").stderr
    git("write-tree")
    assert list(reasons("--staged")) == ["token"]


def test_a_path_that_a_few_notes_name_is_enough(repo, store, notes):
    for number in range(3):
        note(store, f"bare{number}", f"Something about token.py and topic{number}. " * 3)
    note(store, "second", "Long ago, and for other reasons, src/auth/token.py was slow.")
    assert {"token", "second"} <= reasons("src/auth/token.py").keys()
    stage(repo, {"src/auth/token.py": "x = 1\n"})
    assert {"token", "second"} <= reasons().keys()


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
