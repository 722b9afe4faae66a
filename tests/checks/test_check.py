import json

import pytest
from helpers import BIN, TOKEN, commit, git, lore, lore_json, run, stage, write
from rule_helpers import write_rules

from lore_hooks.checks import breaches, in_force, versions
from lore_hooks.project import open_project
from lore_hooks.search import git_changes

DIALOGS = {
    "adds": ["alert(", "confirm("],
    "in": ["*.tsx", "!*.test.tsx"],
    "unless": "// allowed",
    "unless_file": "@legacy",
}
FILLER = "".join(f"const line{number} = {number};\n" for number in range(20))


@pytest.fixture(autouse=True)
def dialogs(repo, store):
    write_rules(store, "dialogs", DIALOGS, {"message": "Co-Authored-By: Claude", "unless": "ok!"})


def places(*arguments, **options):
    return [(one["path"], one["line"]) for one in lore_json("check", *arguments, **options)]


def test_a_finding_warns_and_fails_only_when_strict(repo):
    stage(repo, {"src/a.tsx": "one\n  alert(1)\n"})
    assert lore("check").stdout == "src/a.tsx:2: alert(1)\n  dialogs: About dialogs\n"
    (found,) = lore_json("check")
    assert (found["id"], found["kind"], found["enforced"]) == ("claude-code:dialogs", "rule", False)
    assert "a.tsx:2" in lore("check", "--strict", status=1).stdout
    lore("mute", "dialogs")
    assert "No memory has a valid rule" in lore("check", "--strict").stdout


def test_exemptions(repo):
    files = {"a.ts": "alert(1)", "a.test.tsx": "alert(1)", "b.tsx": "alert(1) // allowed"}
    commit(repo, {"old.tsx": "// @legacy\n"})
    stage(repo, files | {"old.tsx": "// @legacy\nalert(1)\n"})
    assert lore("check", "--strict").stdout == "No rule is broken (2 checked).\n"


def test_moved_edited_and_renamed_lines_are_no_breach(repo):
    commit(repo, {"a.tsx": f"alert(1)\n{FILLER}", "b.tsx": "alert(2)\nalert(3)\n"})
    git("mv", "a.tsx", "c.tsx")
    stage(repo, {"c.tsx": f"{FILLER}alert(1)\n", "b.tsx": "alert(22)\n", "d.tsx": "  alert(3)\n"})
    assert places() == []
    stage(repo, {"b.tsx": "confirm(22)\n"})
    assert places() == [("b.tsx", 1)]


def test_the_new_one_of_two_equal_lines_is_reported(repo):
    commit(repo, {"a.tsx": "a\nalert(1)\nb\nc\n"})
    stage(repo, {"a.tsx": "a\nalert(1)\nb\nc\nalert(1)\n"})
    assert places() == [("a.tsx", 5)]


def test_every_choice_of_change_reads_a_large_file_to_its_end(repo):
    commit(repo, {"a.tsx": ""})
    git("switch", "-c", "work")
    write(repo / "a.tsx", FILLER * 200 + "alert(1)\n")
    expected = [("a.tsx", 4001)]
    assert (places(), places("--unstaged")) == ([], expected)
    assert places("--diff", "-", stdin=git("diff").stdout) == expected
    git("commit", "-am", "Add it")
    assert places("--branch") == places("--range", "HEAD") == expected


def test_no_attribute_or_encoding_hides_a_line(repo):
    (repo / "wide.tsx").write_bytes("a\r\nalert(1)\r\n".encode("utf-16"))
    (repo / "binary.tsx").write_bytes(b"\x89\0\0\1alert(1)")
    (repo / "nul.tsx").write_bytes(b"// \0\nalert(1)")
    stage(repo, {".gitattributes": "*.tsx -diff\n", "a.tsx": "alert(1)\n"})
    assert places() == [("a.tsx", 1), ("nul.tsx", 2), ("wide.tsx", 2)]
    done = lore("check", "--diff", "-", "--strict", stdin=git("diff", "--cached").stdout, status=1)
    assert ("no lines for a.tsx" in done.stderr, "binary.tsx" in done.stderr) == (True, False)


def test_a_diff_whose_lines_a_terminal_has_padded(repo):
    stage(repo, {"a.tsx": "alert(1)\n", "b c.tsx": "one\nalert(2)\n"})
    padded = git("diff", "--cached").stdout.replace("\n", "   \n")
    assert places("--diff", "-", stdin=padded) == [("a.tsx", 1), ("b c.tsx", 2)]


def test_the_messages_of_a_range(repo):
    git("switch", "-c", "work")
    git("commit", "--allow-empty", "-m", "One\n\nco-authored-by: claude <a@b>")
    git("commit", "--allow-empty", "-m", "Two\n\nCo-Authored-By: Claude OK!")
    (found,) = lore_json("check", "--branch")
    first = git("rev-parse", "HEAD^").stdout.strip()
    assert (found["path"], found["line"], found["commit"]) == (None, 3, first)
    assert places("--range", "HEAD") == []


def test_the_memories_own_folder_is_not_checked(repo):
    lore("config", "set", "trusted", "true")
    write_rules(repo / ".claude/agent-memory/reviewer", "zebra", {"adds": "zebra("})
    stage(repo, {"a.py": "zebra()"})
    assert places() == [("a.py", 1)]


def test_what_was_not_read_is_said_and_fails_when_strict(repo):
    stage(repo, {"a.tsx": "alert(1)\n"})
    blob = git("rev-parse", ":a.tsx").stdout.strip()
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    done = lore("check", "--strict", status=1)
    assert "not all of the change was checked" in done.stderr
    assert "cannot be read" in lore("check", "--range", "nowhere", status=1).stderr


@pytest.mark.parametrize(("limit", "size"), [("MAX_FILE_BYTES", 20), ("MAX_BYTES", 30)])
def test_the_limits_leave_out_the_largest_file(repo, monkeypatch, limit, size):
    monkeypatch.setattr(versions, limit, size)
    stage(repo, {"a.tsx": "alert(1)\n" * 3, "b.tsx": "alert(2)\n"})
    project = open_project()
    change = git_changes.staged(project.layout)
    findings, (gap,) = breaches.in_change(project, in_force.load(project), change)
    assert ([one.path for one in findings], "such as a.tsx" in gap) == (["b.tsx"], True)


def test_annotations_are_escaped_and_masked(repo):
    secret = "ghp_" + "a1B2" * 9
    stage(repo, {"a,b\n::error::c.tsx": f"alert(100%, {secret})\n"})
    (line,) = lore("check", "--format", "github").stdout.splitlines()
    assert line.startswith("::warning file=a%2Cb%0A%3A%3Aerror%3A%3Ac.tsx,line=1,title=lore%3A dia")
    assert "::About dialogs%0Aalert(100%25, [lore masked" in line


def test_an_invalid_rule_gets_a_warning_that_names_its_memory(store):
    write_rules(store, "bad", {"regex": "a.*"})
    done = lore("check", "--format", "json")
    assert json.loads(done.stdout) == []
    assert "claude-code:bad: rule 1 was ignored" in done.stderr


def test_a_coloured_diff_is_refused(repo):
    (repo / "a.png").write_bytes(b"\x89\0\0\1")
    stage(repo, {"a.tsx": "alert(1)\n"})
    coloured = git("diff", "--cached", "--color=always").stdout
    assert "--no-color" in lore("check", "--diff", "-", stdin=coloured, status=1).stderr


def test_a_large_file_is_no_gap_if_it_is_binary_or_deleted(repo, monkeypatch):
    monkeypatch.setattr(versions, "MAX_FILE_BYTES", 20)
    commit(repo, {"old.tsx": FILLER})
    (repo / "old.tsx").unlink()
    (repo / "film.tsx").write_bytes(b"\x89\0\0\1" * 20)
    stage(repo, {})
    project = open_project()
    change = git_changes.staged(project.layout)
    assert breaches.in_change(project, in_force.load(project), change) == ([], [])


def test_a_copy_of_the_memory_does_not_break_its_own_rule(repo, store):
    memory = write_rules(store, "zebra", {"adds": "zebra("})
    stage(repo, {"team/zebra.md": memory.read_text(), "other.md": "rules: zebra("})
    assert places() == [("other.md", 1)]


def test_a_line_of_a_private_key_is_masked(repo, store):
    write_rules(store, "keys", {"adds": "MII*"})
    stage(repo, {"k.pem": "MII" + "EowIBAAKCAQEAx7Zq9" * 4 + "\n"})
    (found,) = lore_json("check")
    assert found["evidence"].startswith("[lore masked")


@pytest.mark.parametrize(
    ("head", "cause"),
    [("rules: [{adds: ab, files: a}]\n---", "key `files`"), ("rules: [{adds: ab}]", "not closed")],
)
def test_an_invalid_team_rule_fails_a_strict_check(repo, head, cause):
    write(repo / "team/a.md", f"---\n{head}\nBody.\n")
    assert cause in lore("check", "--memories", "team").stderr
    lore("check", "--memories", "team", "--strict", status=1)
    run(BIN / "lore-check", "--memories", "team", "--strict", status=1)
    write_rules(repo / "team", "valid", {"adds": "alert("})
    assert "An invalid rule was not checked" in lore("check", "--memories", "team").stdout


def test_a_secret_in_place_of_a_rules_key_is_masked(store):
    write_rules(store, "odd", {TOKEN: "ab"})
    assert "its key `[lore masked" in lore("check").stderr
