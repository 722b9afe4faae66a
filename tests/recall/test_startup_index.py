import json
import os
import re

import pytest
from helpers import BIN, TOKEN, git, lore, lore_json, run, stage, write, write_memory


def entries(*arguments):
    """Return the memories' lines, without their dates."""
    lines = lore("context", *arguments).stdout.splitlines()
    return [re.sub(r" \([\d-]{10}\)$", "", line) for line in lines if line[:1] == "-"]


def test_uses_the_indexs_wording_and_mends_its_gaps(store):
    os.utime(write_memory(store, "listed", "BODY"), (0, 200))
    os.utime(write_memory(store, "omitted", "BODY", description=f"key {TOKEN}"), (0, 100))
    write(store / "MEMORY.md", f"- [A title](listed.md) — use {TOKEN}\n- [Gone](gone.md) — x\n")
    assert entries() == [
        "- [listed] A title — use [lore masked: GitHub token]",
        "- [omitted] — key [lore masked: GitHub token]",
    ]
    assert "BODY" not in lore("context").stdout


SUMMARY = "word " * 29 + "end"


def name_for(number):
    """Return a name without digits, so that many of them are no series."""
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")


def many_memories(store, count):
    """The oldest one is a correction."""
    for number in range(count):
        kind = "project" if number else "feedback"
        os.utime(write_memory(store, name_for(number), description=SUMMARY, kind=kind), (0, number))


def length_of(line):
    assert "— word word" in line
    return "short" if "…" in line else "full"


@pytest.mark.parametrize(("count", "lengths"), [(40, {"full"}), (70, {"full", "short"})])
def test_shortens_the_least_important_lines_before_leaving_any_out(store, count, lengths):
    many_memories(store, count)
    shown = entries()
    assert len(shown) == count
    assert shown[0] == f"- [aaa] — {SUMMARY}"
    assert set(map(length_of, shown)) == lengths
    assert "left out" not in lore("context").stdout
    assert len(lore("context", "--format", "hook").stdout.encode()) < 10_000


def test_a_short_line_has_the_title_only_if_there_is_no_summary(store):
    many_memories(store, 75)
    os.utime(write(store / "plain.md", "---\nname: plain\n---\n"), (0, 0))
    index = f"- [A title](aab.md) — {SUMMARY}\n- [A plain title](plain.md)\n"
    write(store / "MEMORY.md", index)
    assert entries()[-2:] == [f"- [aab] — {SUMMARY[:89]}…", "- [plain] A plain title"]


def test_a_large_store_keeps_corrections_and_the_newest_with_their_descriptions(store):
    for number in range(300):
        kind = "feedback" if number == 0 else "project"
        name = f"{name_for(number)}-{'项目' * 6}"
        os.utime(write_memory(store, name, description='"项目" ' * 12, kind=kind), (0, number))
    shown = entries()
    assert [line.split("-")[1] for line in shown[:3]] == [" [aaa", " [cjj", " [cji"]
    assert all('— "项目"' in line for line in shown)
    assert f"{300 - len(shown)} more memories left out" in lore("context").stdout
    assert len(lore("context", "--format", "hook").stdout.encode()) < 10_000


def test_groups_the_memories_and_collapses_a_series(store):
    git("switch", "-c", "csv-export")
    for number in range(30):
        os.utime(write_memory(store, f"auto-review-round-pr{number}"), (0, number))
    for name, kind in [("csv-export", "project"), ("tabs", "feedback"), ("wiki", "reference")]:
        os.utime(write_memory(store, name, kind=kind), (0, 0))
    opening, _, groups = lore("context").stdout.partition("\n\n")
    assert "lore_brief" in opening
    assert groups == (
        "This branch:\n- [csv-export] — About csv-export (1970-01-01)\n\n"
        "Corrections:\n- [tabs] — About tabs\n\n"
        "Recent:\n- auto-review-round-*: 30 memories, the latest [auto-review-round-pr29]"
        " — About auto-review-round-pr29 (1970-01-01)\n\n"
        "The rest:\n- [wiki] — About wiki\n"
    )


def test_a_memory_that_is_newer_than_its_index_line_describes_itself(store):
    line = "- [export](export.md) — planned\n"
    os.utime(write_memory(store, "export", description="To do"), (0, 100))
    os.utime(write(store / "MEMORY.md", line), (0, 200))
    assert entries() == ["- [export] — planned"]
    os.utime(write_memory(store, "export", description="Released"), (0, 300))
    assert entries() == ["- [export] — Released"]
    # Another memory's pointer makes the file newer, but not this line.
    write(store / "MEMORY.md", line + "- [other](other.md) — other\n")
    assert entries() == ["- [export] — Released"]


def test_a_plain_memory_has_its_index_line_or_first_sentence_everywhere(repo, store):
    write(store / "listed.md", "# Retries\n\nSee src/a.py. More.\n")
    write(store / "unlisted.md", "# Ports\n\nStaging is on 5544. More.\n")
    write(store / "MEMORY.md", "- [listed.md](listed.md) — a retry locks the account\n")
    expected = ["a retry locks the account", "Staging is on 5544."]
    for command in (["memories"], ["memories", "--all"]):
        assert [one["description"] for one in lore_json(*command)] == expected
    assert sorted(line.partition("— ")[2] for line in entries()) == sorted(expected)
    stage(repo, {"src/a.py": "retries"})
    assert "listed: a retry locks the account" in run(BIN / "lore-prepare-commit-msg").stderr


@pytest.mark.parametrize("all_first", [False, True])
def test_a_deleted_index_line_stays_in_no_mirror(store, home, all_first):
    write(store / "plain.md", "A fact.\n")
    lore("list")
    write(store / "MEMORY.md", "- [plain](plain.md) — zanzibar\n")
    if not all_first:
        lore("list")
    assert "zanzibar" in lore("list", "--all").stdout
    write(store / "MEMORY.md", "")
    assert "A fact." in lore("list").stdout
    assert not any(b"zanzibar" in path.read_bytes() for path in (home / ".cache/lore").iterdir())


def test_the_facts_in_an_index_are_listed_by_section(store):
    write(store / "MEMORY.md", "## Auth\n- Never retry twice. BODY\n")
    assert entries() == ["- [MEMORY#auth] — Never retry twice."]


def test_hook_protocol(repo, store, home):
    write_memory(store, "a")
    done = lore("context", "--format", "hook", cwd=home, stdin=json.dumps({"cwd": str(repo)}))
    answer = {"hookEventName": "SessionStart", "additionalContext": lore("context").stdout}
    assert json.loads(done.stdout) == {"hookSpecificOutput": answer}


@pytest.mark.parametrize("stdin", ["", "nonsense", "[]", '{"cwd": "/no/where"}', '{"cwd": 1}'])
def test_hook_never_fails(repo, stdin):
    assert lore("context", "--format", "hook", stdin=stdin).stdout == ""


def test_for_leaves_out_the_agents_own_store(store):
    write_memory(store, "a")
    assert lore("context", "--for", "claude").stdout == ""
    assert entries("--for", "codex") == ["- [a] — About a"]


def test_says_what_to_save_only_when_writing_is_allowed(store):
    write_memory(store, "a")
    assert "memory_write" not in lore("context").stdout
    assert "memory_write" in lore("context", "--allow-write").stdout


def test_a_masked_name_still_opens_its_memory(store):
    write_memory(store, f"key-{TOKEN}", "BODY")
    (entry,) = entries()
    assert TOKEN[4:12] not in entry
    assert "BODY" in lore("show", entry.split()[1].strip("[]")).stdout


def test_a_memory_has_one_name_everywhere(repo, store):
    head = "name: Retry rule\ndescription: Retry once\npaths: [a.py]"
    write(store / "feedback_401.md", f"---\n{head}\n---\nOnly on 401.\n")
    write(store / "MEMORY.md", "- [feedback_401.md](feedback_401.md) — Retry once\n")
    assert entries() == ["- [Retry rule] — Retry once"]
    for command in (["list"], ["search", "retry"], ["show", "Retry rule"]):
        assert "Retry rule" in lore(*command).stdout
    stage(repo, {"a.py": "x"})
    assert "  Retry rule: " in run(BIN / "lore-prepare-commit-msg").stderr


@pytest.mark.parametrize("name", ["twin", "other", "long " * 30])
def test_a_name_that_would_not_open_the_memory_follows_its_id(store, name):
    write(store / "a.md", f"---\nname: {name}\n---\nBODY\n")
    write(store / "other.md", "---\nname: twin\n---\n")
    assert any(line.startswith(f"- [claude-code:a] {name[:4]}") for line in entries())
