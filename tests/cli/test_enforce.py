"""`lore enforce`, and the commit hooks' handling of rules, with real git."""

import os
import shutil
import sys
import textwrap

import pytest
import yaml
from helpers import (
    BIN,
    TOKEN,
    commit,
    git,
    lore,
    lore_json,
    run,
    script,
    snapshot,
    stage,
    write,
)
from rule_helpers import write_rules
from terminal import lore_in_terminal

ALERT = {"adds": "alert("}
CREDIT = {"message": "Co-Authored-By: Claude"}
BAD = {"a.js": "start\nalert(1)\n"}
STOPPED = "the commit was stopped"
UNCHECKED = "the enforced rules were not checked"
IN_PYTHON = f"#!{sys.executable}\nimport sys\nprint('mine', sys.argv[0].rpartition('/')[2])\n"


@pytest.fixture(autouse=True)
def memory(repo, store, told):
    commit(repo, {"a.js": "start\n"})
    return write_rules(store, "dialogs", ALERT, CREDIT)


@pytest.fixture
def hooks(repo):
    return repo / ".git/hooks"


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """An editor that keeps what it was shown, and types a subject above it."""
    shown = tmp_path / "shown"
    source = f'#!/bin/sh\ncp "$1" {shown}\n{{ echo "${{TYPED:-subject}}"; cat {shown}; }} > "$1"\n'
    monkeypatch.setenv("GIT_EDITOR", str(script(tmp_path / "editor", source)))
    return shown


def enforce(name="dialogs"):
    return lore("enforce", name, "--yes")


def stopped(*arguments, **options):
    errors = git(*arguments or ["commit", "-m", "work"], status=1, **options).stderr
    assert STOPPED in errors
    return errors


def approvals(home):
    return next(home.glob(".local/state/lore/projects/*/enforced.json"))


def test_a_rule_warns_first_and_every_time(repo, store):
    write(store / "about.md", "---\nname: about\ndescription: On it\npaths: [a.js]\n---\nA fact.\n")
    lore("hooks", "install")
    assert not (repo / ".git/hooks/commit-msg").exists()
    stage(repo, BAD)
    assert git("commit", "-qm", "work").stderr.splitlines()[:4] == [
        "lore: this commit breaks a rule",
        "  a.js:2: alert(1)",
        "    dialogs: About dialogs",
        "lore: 1 memory about this commit",
    ]
    write(repo / "a.js", BAD["a.js"] + "alert(2)\n" * 5)
    lines = git("commit", "-qam", "more").stderr.splitlines()
    assert (lines[1], lines[7:]) == ("  a.js:3: alert(2)", ["  and 2 more: lore check"])


def test_a_warning_sees_trailers_and_can_be_turned_off():
    lore("hooks", "install")
    command = "commit", "--allow-empty", "-m", "work\n\nco-authored-by: Claude <a@b>"
    assert "message:3: co-authored-by: Claude" in git(*command).stderr
    lore("config", "set", "commit.show", "off")
    assert git(*command).stderr == ""


def test_in_the_editor_a_warning_is_a_comment(repo, editor):
    lore("hooks", "install")
    stage(repo, {"a.js": f"alert('{TOKEN}')\n"})
    assert git("commit", "-q").stderr == ""
    assert "# |lore|   a.js:1: alert(" in editor.read_text()
    assert TOKEN not in editor.read_text()
    assert git("log", "-1", "--format=%B").stdout.strip() == "subject"


def test_it_shows_past_matches_and_asks(repo, hooks):
    commit(repo, BAD)
    first = git("rev-parse", "HEAD").stdout[:7]
    git("commit", "--allow-empty", "-m", "work\n\nCo-Authored-By: Claude")
    before = snapshot(hooks)
    shown = lore("enforce", "dialogs", "--dry-run").stdout
    assert 'adds: "alert("' in shown and "stopped 2 of the last 4 commits" in shown
    assert f"{first} a.js:2: alert(1)" in shown and "message:3: Co-Authored-By" in shown
    assert "no terminal" in lore("enforce", "dialogs", stdin="y\n", status=2).stderr
    lore_in_terminal("enforce", "dialogs", answers=[("[y/N]", "\n")], status=1)
    assert (lore_json("enforce"), snapshot(hooks)) == ([], before)
    lore_in_terminal("enforce", "dialogs", answers=[("[y/N]", "y\n")])
    assert [one["rules"] for one in lore_json("enforce")] == [
        [{"adds": ["alert("]}, {"message": ["Co-Authored-By: Claude"]}]
    ]
    assert "installed via" not in lore("hooks", "status").stdout.partition("\ncommit-msg")[0]
    assert "replaced" not in lore("doctor", status=None).stdout


def test_a_memory_without_rules_is_refused(store):
    write_rules(store, "plain", {"adds": "*"})
    errors = lore("enforce", "plain", "--yes", status=1).stderr
    assert "no valid rules" in errors and "nearly everything" in errors
    assert "nearly everything" in lore("doctor", status=1).stdout


@pytest.mark.parametrize("how", [[], ["-a"], ["a.js"]])
def test_a_commit_is_stopped_and_can_be_overridden(repo, how):
    enforce()
    write(repo / "a.js", BAD["a.js"])
    if not how:
        git("add", "a.js")
    errors = stopped("commit", "-m", "work", *how)
    assert "a.js:2: alert(1)\n    dialogs: About dialogs\n" in errors
    assert "git commit --no-verify" in errors
    git("commit", "--no-verify", "-m", "work", *how)
    assert git("commit", "-q", "--amend", "-m", "other words").stderr == ""


def test_only_what_is_committed_counts(repo):
    enforce()
    stage(repo, BAD | {"b.js": "fine\n"})
    git("commit", "-m", "work", "b.js")
    git("commit", "-m", "work", env={"LORE_HOOKS": "0"})


@pytest.mark.parametrize("comment", ["#", ";", "auto"])
@pytest.mark.parametrize("flags", [[], ["-v"]])
def test_comments_and_the_diff_are_not_the_message(repo, editor, comment, flags):
    enforce()
    git("config", "core.commentChar", comment)
    stage(repo, {"Co-Authored-By: Claude": "Co-Authored-By: Claude\n"})
    typed = {"TYPED": "subject\n\n$ Co-Authored-By: Claude"}
    assert "message:3:" in stopped("commit", *flags, env=typed)
    git("commit", *flags)
    assert "Co-Authored-By: Claude" in editor.read_text()


def test_a_message_that_is_not_in_utf_8(repo, store):
    write_rules(store, "dialogs", {"message": "d\u00e9j\u00e0 vu"})
    enforce()
    path = repo / ".git/message"
    path.write_bytes("Fix the d\u00e9j\u00e0 vu bug\n".encode("windows-1252"))
    said = stopped("commit", "--allow-empty", "-F", path)
    assert "message:1: Fix the d\u00e9j\u00e0 vu bug" in said


def test_comments_in_another_language_and_a_hash_that_git_keeps(repo):
    enforce()
    path = write(repo / ".git/message", "Betreff\n\n# neue Datei: Co-Authored-By: Claude\n")
    run(BIN / "lore-commit-msg", path)
    stopped("commit", "--allow-empty", "-F", path)


def test_a_merge_answers_only_for_its_own_lines(repo):
    git("switch", "-c", "side")
    commit(repo, {"a.js": "start\nalert(2)\n", "new.js": "alert(3)\n"})
    git("switch", "main")
    commit(repo, {"a.js": "alert(2)\nstart\n"})
    enforce()
    git("merge", "--no-edit", "side")
    git("reset", "--hard", "HEAD~")
    git("merge", "--no-commit", "side")
    stage(repo, {"a.js": "alert(2)\nstart\nalert(2)\nalert(4)\n"})
    errors = stopped()
    assert "a.js:4: alert(4)" in errors and errors.count("alert(") == 1


def test_the_approved_rules_stay_until_new_ones_are_approved(repo, store):
    enforce()
    write_rules(store, "dialogs", {"adds": "confirm("})
    assert "now has other rules" in lore("enforce").stdout
    assert [one["status"] for one in lore_json("enforce")] == ["changed"]
    stage(repo, {"b.js": "confirm(1)\n"})
    git("commit", "-m", "work")
    stage(repo, BAD)
    stopped()
    assert 'no longer be enforced:\n  adds: "alert("' in enforce().stdout
    assert [one["status"] for one in lore_json("enforce")] == ["current"]
    git("commit", "-m", "work")


def test_undoing_the_last_approval_removes_the_hook(repo, store, hooks, memory):
    lore("hooks", "install")
    before = snapshot(hooks)
    write_rules(store, "other", {"command": "git push"})
    enforce()
    assert "not to commits" in enforce("other").stdout
    lore("enforce", "other", "--undo")
    memory.unlink()
    lore("enforce", "dialogs", "--undo", "--dry-run")
    assert [one["status"] for one in lore_json("enforce")] == ["missing"]
    stage(repo, BAD)
    stopped()
    lore("enforce", "dialogs", "--undo")
    assert snapshot(hooks) == before
    assert "commit-msg: " not in lore("hooks", "status").stdout.replace("prepare-commit-msg", "")


@pytest.mark.parametrize("state", ["present", "deleted", "name reused"])
def test_a_purge_erases_the_approval(home, store, hooks, memory, state):
    if state == "deleted":
        lore("config", "set", "history.days", "0")
    enforce()
    name = "dialogs"
    if state == "deleted":
        memory.unlink()
    elif state == "name reused":
        name = memory.rename(store / "renamed.md").stem
        lore("list")
        write(memory, "---\nname: another\ndescription: Unrelated\n---\nSomething else.\n")
    assert "no longer enforced" in lore("forget", name, "--purge").stdout
    assert "dialogs" not in approvals(home).read_text()
    assert not (hooks / "commit-msg").exists()


@pytest.mark.parametrize("fault", ["approvals", "settings", "git"])
def test_a_fault_lets_the_commit_through_and_is_told(repo, home, fault):
    enforce()
    stage(repo, BAD)
    if fault == "approvals":
        write(approvals(home), "{")
        assert "enforced.json is a damaged file" in lore("forget", "dialogs", "--purge").stderr
    elif fault == "settings":
        write(repo / ".git/lore/config.toml", "[")
    else:
        git("config", "filter.a=b.clean", "cat")
    errors = git("commit", "-m", "work").stderr
    assert ("not all of this commit was checked" if fault == "git" else UNCHECKED) in errors


def test_a_time_out_lets_the_commit_through_and_is_told():
    program = (
        "import sys, time; from lore_hooks.hooks import entry\n"
        "from lore_hooks.hooks.git import rules; from lore_hooks.util import deadline\n"
        "deadline.GRACE_SECONDS = 600; rules.refusal = lambda path: time.sleep(10**6)\n"
        "sys.exit(entry.commit_msg())"
    )
    done = run(BIN / "python", "-c", program, env={"LORE_HOOK_SECONDS": "0.2"})
    assert UNCHECKED in done.stderr and "out of time" in done.stderr


def test_a_broken_or_missing_program_stops_nothing(repo, hooks, tmp_path):
    enforce()
    hook = hooks / "commit-msg"
    program = script(tmp_path / "old/lore-commit-msg", "#!/bin/sh\nexit 1\n")
    write(hook, hook.read_text().replace(str(BIN), str(program.parent)))
    git("commit", "--allow-empty", "-m", "work")
    program.unlink()
    git("commit", "--allow-empty", "-m", "work")
    assert "lore-commit-msg is gone" in lore("doctor", status=1).stdout
    assert "commit-msg: updated" in lore("hooks", "install").stdout
    stage(repo, BAD)
    stopped()


@pytest.mark.parametrize("mine", ["#!/bin/sh -e\necho mine commit-msg\n", IN_PYTHON])
def test_the_users_hook_is_kept(repo, hooks, mine):
    script(hooks / "commit-msg", mine)
    script(hooks / "post-checkout", IN_PYTHON)
    lore("hooks", "install")
    before = snapshot(hooks)
    enforce()
    if mine == IN_PYTHON:
        # A link to the wrapper would make the commit below loop for ever.
        assert (repo / ".git/hooks.before-lore/commit-msg").read_text() == mine
    assert git("commit", "--allow-empty", "-m", "work").stderr.count("mine commit-msg") == 1
    stage(repo, BAD)
    stopped()
    lore("enforce", "dialogs", "--undo")
    assert snapshot(hooks) == before


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
@pytest.mark.parametrize("is_first", [True, False])
def test_beside_a_framework(repo, framework, is_first):
    hook = {"id": "mine", "name": "mine", "entry": "true", "language": "system"}
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    commit(repo, {".pre-commit-config.yaml": yaml.safe_dump(config)})
    if not is_first:
        enforce()
    run(BIN / framework, "install", "--hook-type", "commit-msg")
    if is_first:
        enforce()
    assert "\ncommit-msg: installed via git" in lore("hooks", "status").stdout
    git("commit", "--allow-empty", "-m", "work")
    stage(repo, BAD)
    stopped()


def test_a_shared_folder_gets_a_line_to_add(repo):
    runner = '#!/bin/sh\nexec sh -e .husky/commit-msg "$@"\n'
    script(repo / ".husky/_/commit-msg", runner)
    git("config", "core.hooksPath", ".husky/_")
    before = snapshot(repo / ".husky")
    done = enforce()
    assert snapshot(repo / ".husky") == before and "no hook stops a commit" in done.stderr
    line = next(line for line in done.stdout.splitlines() if "command -v" in line)
    write(repo / ".husky/commit-msg", line + "\n")
    done = enforce()
    assert "command -v" not in done.stdout and done.stderr == ""
    stage(repo, BAD)
    stopped()
    git("commit", "-m", "work", env={"PATH": os.path.dirname(shutil.which("git")) + ":/bin"})


def test_lefthook_gets_a_command(repo, hooks):
    before = script(hooks / "commit-msg", "#!/bin/sh\n# LEFTHOOK\n").read_text()
    lines = enforce().stdout.splitlines(keepends=True)
    config = textwrap.dedent("".join(line for line in lines if line.startswith("    ")))
    assert (hooks / "commit-msg").read_text() == before
    write(repo / "lefthook.yml", config)
    assert "commit-msg: installed via lefthook" in lore("hooks", "status").stdout
    command = yaml.safe_load(config)["commit-msg"]["commands"]["lore"]["run"]
    for text, status in (("work", 0), ("Co-Authored-By: Claude", 1)):
        path = write(repo / ".git/the message", text)
        run("sh", "-c", command.replace("{1}", str(path)), status=status)


@pytest.mark.parametrize("command", [("hooks", "uninstall"), ("uninstall", "--yes")])
def test_uninstalling_removes_the_hook_and_only_enforce_adds_it(hooks, command):
    before = snapshot(hooks)
    enforce()
    lore(*command)
    assert snapshot(hooks) == before
    assert "no hook stops a commit" in lore("doctor", status=1).stdout
    assert "no hook stops a commit" in lore("enforce").stderr
    lore("hooks", "install")
    assert "Install the git hooks" not in lore("setup", "--yes").stdout
    assert not (hooks / "commit-msg").exists()


def test_nothing_is_approved_if_the_hook_cannot_be_installed():
    git("config", "core.hooksPath", os.devnull)
    assert "git runs no hooks" in lore("enforce", "dialogs", "--yes", status=1).stderr
    assert lore_json("enforce") == []


def test_secrets_in_a_memory_are_not_printed(repo, store):
    fields = f"name: key-{TOKEN}\ndescription: Use {TOKEN}\nrules: [{{adds: alert(}}]"
    write(store / "key.md", f"---\n{fields}\n---\nDo not.\n")
    stage(repo, BAD)
    printed = enforce("key").stdout + lore("enforce").stdout + str(lore_json("enforce")) + stopped()
    assert "Use " in printed and TOKEN not in printed
