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
    assert (len(lines), lines[-1]) == (8, "  and 17 more: lore list --more")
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


def test_a_new_branch_shows_the_memory_named_like_it(store):
    write_memory(store, "project_csv_export")
    write_memory(store, "pdf-export")
    assert switch("-c", "feat/csv-export")[1:] == [
        "  named like branch  project_csv_export: About project_csv_export"
    ]
    lore("mute", "project_csv_export")
    assert switch("-c", "fix/csv-export")[1:] == []


@pytest.mark.parametrize("afterwards", ["- [One](one.md) — a pointer\n", None])
def test_the_index_is_never_news(store, afterwards):
    write_memory(store, "one")
    switch("-c", "a")
    index = write(store / "MEMORY.md", "Deploys go out on Tuesdays, after the backup has run.\n")
    assert switch("main") == ["lore: 2 memories for widget"]
    write(index, "Deploys go out on Fridays, after the backup has run.\n")
    assert switch("a") == ["lore: 2 memories for widget"]
    if afterwards:
        write(index, afterwards)
    else:
        index.unlink()
    assert switch("main") == ["lore: 1 memory for widget"]


def overflow(store, names, branch, **options):
    """Save the memories, oldest first, and return the summary of a switch to a new branch."""
    for age, name in enumerate(names):
        os.utime(write_memory(store, name, description="Short"), (1e9 + age, 1e9 + age))
    return switch("-c", branch, **options)


def more(**options):
    return [(one["label"], one["name"]) for one in lore_json("list", "--more", **options)]


def test_more_lists_exactly_what_did_not_fit_even_after_another_switch(store):
    overflow(store, [f"old{n}" for n in range(4)], "a")
    for number in range(4):
        write_memory(store, f"old{number}", "Another fact.", description="Short")
        os.utime(store / f"old{number}.md", (2e8 + number, 2e8 + number))
    lines = overflow(store, [f"n{n}" for n in range(5)], "b")
    assert lines[-1] == "  and 3 more: lore list --more"
    assert " ".join(line.split()[1] for line in lines[1:-1]) == "n4: n3: n2: old3: old2: old1:"
    assert switch("main") == ["lore: 9 memories for widget"]
    assert more() == [("new", "n1"), ("new", "n0"), ("changed", "old0")]
    assert lore("list", "--more").stdout.splitlines() == [
        "Left out of the summary of b",
        "",
        "new:",
        "n1 [project]  Short",
        "n0 [project]  Short",
        "",
        "changed:",
        "old0 [project]  Short",
    ]


def test_more_follows_the_latest_cut_summary_of_each_worktree(store, tmp_path):
    git("worktree", "add", tmp_path / "tree")
    overflow(store, ["first"], "a")
    overflow(store, [f"a{n}" for n in range(8)], "b")
    overflow(store, [f"b{n}" for n in range(8)], "c")
    overflow(store, [f"c{n}" for n in range(8)], "d", cwd=tmp_path / "tree")
    assert more() == [("new", "b1"), ("new", "b0")]
    assert more(cwd=tmp_path / "tree") == [("new", "c1"), ("new", "c0")]


def test_more_finds_a_masked_name_stores_none_and_counts_what_has_gone(repo, store):
    overflow(store, ["first"], "a")
    overflow(store, [f"key-{TOKEN}", "zebra", *(f"n{n}" for n in range(6))], "b")
    assert "zebra" not in str(snapshot(repo / ".git/lore"))
    (store / "zebra.md").unlink()
    assert more() == [("new", f"key-{TOKEN}")]
    assert "1 memory that the summary left out can no longer" in lore("list", "--more").stderr


def test_more_without_a_cut_summary_or_with_a_filter(store):
    overflow(store, ["first"], "a")
    assert more() == []
    assert "has left anything out" in lore("list", "--more").stdout
    assert "cannot be combined" in lore("list", "--more", "--type", "user", status=2).stderr
