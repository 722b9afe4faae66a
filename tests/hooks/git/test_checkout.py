import os
import sqlite3
import time
from contextlib import closing

import pytest
from helpers import (
    BIN,
    TOKEN,
    commit,
    git,
    lore,
    lore_json,
    mirrors,
    run,
    snapshot,
    transcript,
    write,
    write_memory,
)

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.util import deadline, text


@pytest.fixture(autouse=True)
def installed(repo):
    lore("hooks", "install")


def switch(*arguments, **options):
    return git("switch", "-q", *arguments, **options).stderr.splitlines()


def test_nothing_without_memories_and_one_line_without_news(store):
    assert switch("-c", "a") == []
    write_memory(store, "one")
    assert switch("main") == ["lore: 1 memory for widget"]


def test_the_summary(repo, store):
    write_memory(
        store, "cookie-flags", "BODY in src/auth/cookies.py", description="SameSite stays Lax"
    )
    write_memory(store, "edited", "before")
    transcript(repo, "s1", write_memory(store, "token-refresh", session="s1"), "feat/login")
    transcript(repo, "s2", write_memory(store, "on-main", session="s2"), "main")
    switch("-c", "feat/login")
    commit(repo, {"src/auth/cookies.py": "x = 1\n"})
    assert switch("main") == ["lore: 4 memories for widget"]
    write_memory(store, "staging-db", description=f"port\n5544 {TOKEN}")
    write_memory(store, "edited", "after")
    lore("memories")
    assert switch("feat/login") == [
        "lore: 5 memories for widget, 1 new and 1 changed since your last switch",
        "  saved on feat/login  token-refresh: About token-refresh",
        "  about this branch    cookie-flags: SameSite stays Lax (src/auth/cookies.py)",
        "  new                  staging-db: port 5544 [lore masked: GitHub token]",
        "  changed              edited: About edited",
    ]


def test_at_most_eight_lines_that_fit(store):
    write_memory(store, "first")
    switch("-c", "a")
    for number in range(20):
        write_memory(store, f"n{number}", description="很长的描述" * 30)
    lines = switch("main", env={"COLUMNS": "50"})
    assert (len(lines), lines[-1]) == (8, "  and 17 more: lore memories --brief")
    assert max(map(text.width, lines)) <= 50


def test_the_branch_outlives_its_transcript_and_nothing_else_is_kept(repo, store, tmp_path):
    path = transcript(
        tmp_path / "a-worktree", "s1", write_memory(store, "zebra", session="s1"), "feat/x"
    )
    write_memory(store, "unknown", session="../nowhere")
    assert [one["branch"] for one in lore_json("memories")] == [None, "feat/x"]
    switch("-c", "a")
    path.unlink()
    mirrors()[0].unlink()
    assert "branch:  feat/x" in lore("show", "zebra").stdout
    kept = str(snapshot(repo / ".git/lore"))
    assert "PRIVATE" not in kept + str(mirrors()[0].read_bytes())
    assert "zebra" not in kept


def test_silent_cases(repo, store):
    commit(repo, {"a": "1"})
    commit(repo, {"a": "2"})
    switch("-c", "work", "HEAD~2")
    commit(repo, {"b": "1"})
    write_memory(store, "one")
    for command in (
        "checkout -- README.md",
        "restore README.md",
        "rebase main",
        "bisect start HEAD HEAD~3",
        "switch --detach main",
    ):
        assert "lore" not in git(*command.split()).stderr
    assert switch("main", env={"LORE_HOOKS": "0"})[-1:] != ["lore: 1 memory for widget"]


def test_worktree_add(store, tmp_path):
    write_memory(store, "one")
    assert "lore: 1 memory for widget\n" in git("worktree", "add", tmp_path / "tree").stderr


def test_off_still_refreshes_and_is_not_a_summary(store):
    write_memory(store, "one")
    switch("-c", "a")
    lore("config", "set", "checkout.show", "off")
    write_memory(store, "two", "needle")
    assert switch("main") == []
    assert b"needle" in mirrors()[0].read_bytes()
    lore("config", "unset", "checkout.show")
    assert "1 new" in switch("a")[0]


def test_bad_settings_cost_one_line(repo, store):
    write(repo / ".git/lore/config.toml", "not\ntoml")
    (line,) = switch("-c", "a")
    assert "config.toml is not valid TOML" in line


@pytest.mark.parametrize("arguments", [[], ["x"], ["a", "b", "1", "extra"]])
def test_any_arguments_anywhere(arguments, home):
    assert run(BIN / "lore-post-checkout", *arguments, cwd=home).stderr == ""


def test_a_first_index_too_large_for_one_run_completes_over_later_ones(store):
    for number in range(3000):
        write_memory(store, f"n{number}", " ".join(f"w{number}x{word}" for word in range(60)))
    # The time runs out just after each run's thousandth memory, however fast the machine is.
    program = (
        "import itertools, time; from lore_hooks.hooks import entry\n"
        "from lore_hooks.util import deadline\n"
        "from lore_hooks.mirror import indexer, refresh\n"
        "refresh.BATCH_SECONDS, numbers, add = 0.01, itertools.count(), indexer.add\n"
        "def late(*arguments):\n"
        "    if next(numbers) == 1000:\n"
        "        deadline.time_limit = lambda *_: 0\n"
        "        with deadline.Watchdog(): time.sleep(600)\n"
        "    return add(*arguments)\n"
        "indexer.add = late\n"
        "entry.post_checkout(['a', 'b', '1'])"
    )
    said = []
    while len(said) < 200 and "lore: 3000 memories for widget\n" not in said:
        said.append(run(os.fspath(BIN / "python"), "-c", program).stderr)
    assert set(said[:-1]) == {deadline.LATE.decode()}
    assert said[-1] == "lore: 3000 memories for widget\n"


def test_a_long_branch_does_not_hide_what_is_new(repo, store):
    for number in range(9):
        transcript(
            repo, f"s{number}", write_memory(store, f"n{number}", session=f"s{number}"), "work"
        )
    switch("-c", "other")
    write_memory(store, "fresh")
    assert [line.split()[0] for line in switch("-c", "work")[1:]] == [*["saved"] * 5, "new", "and"]


def test_a_damaged_or_locked_mirror_gives_the_summary(store):
    write_memory(store, "one")
    switch("-c", "a")
    write(mirrors()[0], b"not a database" * 999)
    assert switch("main") == ["lore: 1 memory for widget"]
    with closing(sqlite3.connect(mirrors()[0], isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert switch("a") == ["lore: 1 memory for widget"]


def test_a_transcript_may_arrive_a_little_after_its_memory(repo, store, monkeypatch):
    path = write_memory(store, "early", session="s1")
    written = path.stat().st_mtime
    monkeypatch.setattr(time, "time", lambda: written + 5)
    assert recall.memories(open_project())[0].branch is None
    transcript(repo, "s1", path, "feat/x")
    assert recall.memories(open_project())[0].branch == "feat/x"


def test_a_long_description_wraps_and_is_shown_whole(store):
    write_memory(store, "old")
    switch("-c", "a")
    advice = "Zed fires postStartCommand while the entrypoint still runs, so wait for its marker"
    write_memory(store, "zed-poststart-races-entrypoint", description=f"{advice}. {advice}.")
    _, *lines = switch("main", env={"COLUMNS": "80"})
    assert max(map(len, lines)) <= 80
    assert " ".join(line.strip() for line in lines).endswith(f": {advice}. {advice}.")


def test_news_hides_a_summary_that_is_only_a_count(store):
    write_memory(store, "old")
    lore("config", "set", "checkout.show", "news")
    assert switch("-c", "a") == []
    write_memory(store, "fresh")
    assert switch("main")[1] == "  new  fresh: About fresh"
