import json
import os
from itertools import groupby

import pytest
from helpers import BIN, TOKEN, lore, run, stage, write, write_memory


def entries(*arguments):
    return [line for line in lore("context", *arguments).stdout.splitlines() if line[:1] == "-"]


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


def many_memories(store, count):
    """The oldest one is a correction."""
    for number in range(1, count):
        os.utime(write_memory(store, f"n{number}", description=SUMMARY), (0, number))
    os.utime(write_memory(store, "n0", description=SUMMARY, kind="feedback"), (0, 0))


def length_of(line):
    if line.endswith("]"):
        return "bare"
    if line.endswith("…"):
        return "short"
    assert line.endswith(SUMMARY)
    return "full"


@pytest.mark.parametrize(
    ("count", "lengths"), [(40, ["full"]), (81, ["full", "short"]), (300, ["short", "bare"])]
)
def test_shortens_the_least_important_lines_before_leaving_any_out(store, count, lengths):
    many_memories(store, count)
    shown = entries()
    assert len(shown) == count
    assert shown[0].startswith("- [n0] — word")
    assert [length for length, _ in groupby(shown, length_of)] == lengths
    assert "left out" not in lore("context").stdout
    assert len(lore("context", "--format", "hook").stdout.encode()) < 10_000


def test_a_short_line_has_the_title_only_if_there_is_no_summary(store):
    many_memories(store, 81)
    os.utime(write(store / "plain.md", "---\nname: plain\n---\n"), (0, 0))
    write(store / "MEMORY.md", "- [A title](n1.md) — a summary\n- [A plain title](plain.md)\n")
    assert entries()[-2:] == ["- [n1] — a summary", "- [plain] A plain title"]


def test_keeps_corrections_and_the_newest_and_counts_the_rest(store):
    for number in range(300):
        kind = "feedback" if number == 0 else "project"
        name = f"n{number}-{'项目' * 6}"
        os.utime(write_memory(store, name, description='"项目" ' * 12, kind=kind), (0, number))
    shown = entries()
    assert [line.split("-")[1] for line in shown[:3]] == [" [n0", " [n299", " [n298"]
    assert {length_of(line) for line in shown} == {"bare"}
    assert f"{300 - len(shown)} more memories left out" in lore("context").stdout
    assert len(lore("context", "--format", "hook").stdout.encode()) < 10_000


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
