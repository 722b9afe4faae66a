import json

import pytest
from helpers import commit, git, lore, lore_json, mirrors, stage, write, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.search import signals
from lore_hooks.search.change import Change


@pytest.fixture
def notes(store):
    write_memory(store, "token", "Retry once on 401, in src/auth/token.py. See README.md.")
    write_memory(store, "cookies", "SameSite stays Lax: auth/cookies.py sets it. See README.md.")
    write_memory(store, "pool", "Never raise MAX_POOL_SIZE or call drainPool twice. See README.md.")
    for number in range(9):
        write_memory(
            store, f"other{number}", f"Topic{number} is settled, as README.md explains at length."
        )


def reasons(*arguments, **options):
    return {one["name"]: one["reason"] for one in lore_json("relevant", *arguments, **options)}


def test_paths(repo, notes):
    assert reasons("src/auth/token.py") == {"token": "mentions src/auth/token.py"}
    assert reasons("src/auth/cookies.py") == {"cookies": "mentions auth/cookies.py"}
    assert reasons(repo / "src/auth") == {"token": "mentions src/auth/token.py"}
    (repo / "src").mkdir()
    assert reasons("auth/token.py", cwd=repo / "src") == {"token": "mentions src/auth/token.py"}


@pytest.mark.parametrize("path", ["docs/unrelated.rst", "vendor/lexer/token.c"])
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

    write_memory(store_of(tmp_path), "a")
    assert "not a git repository" in lore("relevant").stderr


def test_a_split_index(repo, notes):
    git("update-index", "--split-index")
    stage(repo, {"src/auth/token.py": "x"})
    assert list(reasons("--staged")) == ["token"]
    git("write-tree")
    assert list(reasons("--staged")) == ["token"]


def test_a_path_that_a_few_memories_name_is_enough(repo, store, notes):
    for number in range(3):
        write_memory(store, f"bare{number}", f"Something about token.py and topic{number}. " * 3)
    write_memory(store, "second", "Long ago, and for other reasons, src/auth/token.py was slow.")
    assert {"token", "second"} <= reasons("src/auth/token.py").keys()
    stage(repo, {"src/auth/token.py": "x = 1\n"})
    assert {"token", "second"} <= reasons().keys()


def test_three_by_default(store, notes):
    paths = [f"lib/part{number}.py" for number in range(5)]
    for number, path in enumerate(paths):
        write_memory(store, f"part{number}", f"Mind {path}.")
    assert (len(reasons(*paths)), len(reasons(*paths, "--limit", "9"))) == (3, 5)


def test_a_tracked_memory_is_not_reminded_of_its_own_commit(repo, notes):
    lore("config", "set", "trusted", "true")
    write_memory(
        repo / ".claude/agent-memory/reviewer", "zebra", "Call flushZebraCache in src/zebra.py."
    )
    stage(repo, {"src/zebra.py": "flushZebraCache()"})
    assert list(reasons("--staged")) == []
    git("reset", "--", ".claude")
    assert list(reasons("--staged")) == ["zebra"]


def test_a_path_that_all_name_is_no_reminder_but_lists_them_when_asked_for(repo, notes):
    stage(repo, {"README.md": "Another line.\n"})
    assert reasons() == {}
    assert list(reasons("README.md", "--limit", "99").values()) == ["mentions README.md"] * 12
    assert "showing 3 of 12" in lore("relevant", "README.md").stderr


def test_more_memories_name_a_path_than_are_ever_measured(store, monkeypatch):
    monkeypatch.setattr(signals, "MAX_CANDIDATES", 2)
    for number in range(8):
        write_memory(store, f"n{number}", "Mind the Dockerfile.")
    change = Change(["Dockerfile"], named=["Dockerfile"])
    assert len(recall.relevant(open_project(), lambda: change)) == 8


def test_an_index_reminds_through_its_sections_and_never_as_a_whole(store, notes):
    write(store / "MEMORY.md", "---\npaths: src/*\n---\n- Never touch src/queue.py.\n")
    assert reasons("src/queue.py") == {"MEMORY#top": "mentions src/queue.py"}


def test_what_the_change_is_for_counts(repo, store, notes):
    write_memory(
        store, "uploads", "Back off before retrying.", description="Failed uploads are retried"
    )
    stage(repo, {"net.py": "x = 1\n"})
    assert reasons() == {}
    assert reasons("--about", "retry failed uploads") == {
        "uploads": "names uploads, failed, as the change's description does"
    }


def give_cues(name, scope="specific", paths=(), words=(), tasks=()):
    row = {"name": name, "scope": scope, "paths": paths, "words": words, "tasks": tasks}
    lore("cues", "import", "-", stdin=json.dumps(row))


def test_cues_bring_up_a_rule_that_shares_no_word(repo, store, notes):
    write_memory(store, "sound", "Never start audio without a tap.", kind="feedback")
    stage(repo, {"ui/Player.swift": "self.ISPLAYING = true\n"})
    assert reasons() == {}
    give_cues("sound", paths=["ui/*"], words=["isPlaying = true"])
    assert reasons() == {"sound": "adds isPlaying = true, which it warns about"}
    write_memory(store, "sound", "Reworded since.")
    mirrors()[0].unlink()
    commit(repo, {})
    stage(repo, {"ui/Player.swift": ""})
    assert reasons() == {"sound": "removes isPlaying = true, which it warns about"}
    assert reasons("ui/Other.swift") == {"sound": "applies to ui/Other.swift"}


def test_a_memory_without_cues_competes_with_those_that_have_them(repo, notes):
    stage(repo, {"db.py": "MAX_POOL_SIZE = 50\ndrain_pool()\n"})
    before = lore_json("relevant")
    give_cues("token", paths=["src/auth/*"], words=["refresh_token"])
    assert lore_json("relevant") == before != []


def test_listed_paths_always_bring_a_memory_up(repo, store, notes):
    for number in range(4):
        lore("remember", f"rule{number}", "-d", "d", "Unrelated.", "--path", "db/**/*.{sql,py}")
    stage(repo, {"db/x.sql": "select 1", "db.py": "MAX_POOL_SIZE = 50\ndrain_pool()\n"})
    reason = "lists db/**/*.{sql,py} in its paths, which matches db/x.sql"
    assert list(reasons().values()) == [reason] * 4
    lore("hooks", "install")
    assert "4 memories about this commit" in git("commit", "-m", "x").stderr


def test_a_muted_memory_is_in_no_reminder_but_stays_in_lists(repo, notes):
    lore("hooks", "install")
    git("switch", "-c", "work")
    lore("remember", "rule", "-d", "ADVICE", "Body.", "--path", "src/*")
    lore("mute", "rule")
    stage(repo, {"src/new.py": "x"})
    assert reasons() == reasons("src/new.py") == {}
    assert "ADVICE" not in git("commit", "-m", "x").stderr + git("switch", "work").stderr
    assert "ADVICE" in lore("memories").stdout + lore("search", "rule").stdout
    lore("mute", "rule", "--undo")
    assert "ADVICE" in git("switch", "work").stderr


def pin(store, name, glob):
    write(store / f"{name}.md", f"---\nname: {name}\npaths: ['{glob}']\n---\nTake care.\n")


def test_own_paths_match_past_the_limit_of_files(repo, store):
    pin(store, "last", "z/*")
    stage(repo, {**{f"many/{number}": "x" for number in range(510)}, "z/end": "x"})
    assert reasons() == {"last": "lists z/* in its paths, which matches z/end"}


def test_a_named_folder_brings_up_globs_inside_it(store, notes):
    pin(store, "pinned", "db/migrations/*.sql")
    pin(store, "elsewhere", "db2/*.sql")
    give_cues("pool", paths=["db/pool/*"])
    assert reasons("db") == {
        "pinned": "lists db/migrations/*.sql in its paths",
        "pool": "applies to db/pool/*",
    }


def test_a_request_that_names_a_cue_word(notes):
    give_cues("cookies", words=["sess"])
    assert reasons("--about", "drop the SESS flag") == {
        "cookies": "the request names sess, which it warns about"
    }
    assert reasons("--about", "assess the session") == {}


def test_a_word_on_both_sides_is_changed(repo, notes):
    give_cues("pool", words=["MAX_POOL_SIZE"], paths=["db.py"])
    commit(repo, {"db.py": "MAX_POOL_SIZE = 5\n"})
    stage(repo, {"db.py": "MAX_POOL_SIZE = 50\n"})
    assert reasons() == {"pool": "changes MAX_POOL_SIZE, which it warns about"}


def test_a_file_that_is_cut_short_is_named(repo, notes):
    stage(repo, {"long.txt": "".join(f"line {number}\n" for number in range(3000))})
    said = lore("relevant").stderr
    assert "only 16,384 characters of a file's changed lines count, as in long.txt" in said
