"""`lore setup`, and `lore uninstall` as its undoing."""

import shlex
import shutil

import pytest
from connect_helpers import EXISTING, status
from helpers import (
    BIN,
    commit,
    git,
    lore,
    new_repository,
    run,
    script,
    snapshot,
    write,
    write_memory,
)
from terminal import lore_in_terminal

FOLDERS = [".codex", ".claude", ".gemini", ".qwen", ".config/opencode", ".pi/agent", ".copilot"]
EMPTY = {
    ".codex/config.toml": "",
    ".codex/hooks.json": '{"hooks": {"SessionStart": [ ]}}',
    ".claude.json": "{}",
    ".claude/settings.json": '{\n  "hooks": {},\n  "model": "m"\n}\n',
    ".gemini/settings.json": '{"mcpServers": {\r\n}, "hooks": {/* none */}}\r\n',
    ".qwen/settings.json": " \n",
    ".config/opencode/opencode.json": '{"mcp": {}}\n',
    ".pi/agent/mcp.json": "{ }\n",
    ".copilot/mcp-config.json": '{"mcpServers": {}}',
}
FULL = {name: text for agent in EXISTING.values() for name, text in agent.items()}


def state(folder):
    return {
        path: (data, (folder / path).lstat().st_mode) for path, data in snapshot(folder).items()
    }


def use(repo):
    git("switch", "-c", "topic", cwd=repo)
    write(repo / "src/token.py", "changed\n")
    git("commit", "-am", "change", cwd=repo, env={"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z"})
    lore("search", "token", cwd=repo)


def without_gits_own(found):
    """What a switch and a commit change by themselves."""
    own = ("objects", "logs", "refs", "index", "HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "token.py")
    return {path: data for path, data in found.items() if not set(path.parts[:2]) & set(own)}


@pytest.mark.parametrize("settings", [{}, EMPTY, FULL], ids=["none", "empty", "full"])
def test_setup_use_and_purge_leave_every_byte(home, tmp_path, repo, store, settings):
    other = new_repository(tmp_path / "other", "--template=")
    for folder in FOLDERS:
        (home / folder).mkdir(parents=True)
    for name, text in settings.items():
        write(home / name, text)
    if settings:
        (home / ".cache").mkdir()
        (home / ".pi/agent/extensions").mkdir()
        script(repo / ".git/hooks/post-checkout", "#!/bin/sh\ntrue")
        script(repo / ".git/hooks/prepare-commit-msg", "#!/usr/bin/env python\npass\n")
    write_memory(store, "token", "Never log in src/token.py.")
    for folder in (repo, other):
        commit(folder, {"src/token.py": "x\n"})
    before = [state(home), without_gits_own(state(repo)), without_gits_own(state(other))]
    for folder in (repo, other):
        lore("setup", "--yes", cwd=folder)
        assert (folder / ".git/hooks/post-checkout").exists()
        use(folder)
    assert lore("connect").stdout.split()[1::2] == ["connected"] * 7
    assert "history of your memories" in lore("uninstall", "--purge", "--yes", cwd=tmp_path).stdout
    assert [state(home), without_gits_own(state(repo)), without_gits_own(state(other))] == before


def test_a_config_folder_that_lore_made_goes_and_data_stays_without_purge(home, repo, store):
    write_memory(store, "a")
    before = state(home), state(repo)
    lore("setup", "--yes")
    lore("config", "set", "--global", "commit.show", "off")
    lore("uninstall", "--yes")
    assert not (repo / ".git/hooks/post-checkout").exists()
    assert (home / ".local/state/lore/history").exists()
    write(home / ".config/lore/config.toml", "[broken")
    lore("uninstall", "--yes", "--purge")
    assert (state(home), state(repo)) == before


@pytest.mark.parametrize("command", [["setup"], ["uninstall", "--purge"]])
def test_nothing_changes_without_consent(home, repo, store, command):
    write_memory(store, "a")
    if "uninstall" in command:
        lore("setup", "--yes")
    before = state(home), state(repo)
    assert "--yes" in lore(*command, status=2).stderr
    assert ".claude.json" in lore(*command, "--dry-run").stdout
    lore_in_terminal(*command, answers=[("Go ahead?", "n\n")], status=1)
    assert (state(home), state(repo)) == before
    screen = lore_in_terminal(*command, answers=[("Go ahead?", "y\n\x04")])
    assert screen.text.count("Go ahead?") == 1
    assert (repo / ".git/hooks/post-checkout").exists() == ("setup" in command)


@pytest.mark.parametrize("body", ["Never log in src/token.py.", "Names no file."])
def test_the_command_to_try_gives_a_reminder(repo, store, monkeypatch, body):
    commit(repo, {"src/token.py": "x\n"})
    write_memory(store, "secrecy", body, "Bearer tokens never reach the audit log")
    monkeypatch.chdir(repo / "src")
    command = lore("setup", "--yes").stdout.partition("Try:\n")[2].splitlines()[0]
    assert command.split()[:2] == ["lore", "relevant"]
    assert "secrecy" in run(*shlex.split(command)).stdout
    assert "Nothing to change" in lore_in_terminal("setup").text


def set_up(answer, **options):
    answers = [("Go ahead?", "\n"), ("save memories? [y/N]", answer)]
    return lore_in_terminal("setup", answers=answers, **options)


def may_write(home, agent):
    return "--allow-write" in (home / f".{agent}/settings.json").read_text()


@pytest.mark.parametrize("answer", ["y\n", "n\n", "\n", "\x04"])
def test_agents_may_save_only_after_a_yes(home, repo, answer):
    (home / ".gemini").mkdir()
    screen = set_up(answer)
    assert may_write(home, "gemini") == (answer == "y\n")
    assert ("--allow-write" in screen.text) == (answer != "y\n")
    assert (repo / ".git/hooks/post-checkout").exists()


def test_yes_stays_read_only_and_an_answer_covers_only_the_agents_asked_about(home, repo):
    (home / ".gemini").mkdir()
    lore("setup", "--yes")
    (home / ".qwen").mkdir()
    set_up("y\n")
    assert (may_write(home, "gemini"), may_write(home, "qwen")) == (False, True)


def test_a_no_takes_nothing_away(home, repo):
    lore("connect", "gemini", "--allow-write")
    (home / ".qwen").mkdir()
    set_up("n\n")
    assert (may_write(home, "gemini"), may_write(home, "qwen")) == (True, False)


def test_ctrl_c_at_the_second_question_changes_nothing(home, repo):
    (home / ".gemini").mkdir()
    before = state(home), state(repo)
    set_up("\x03", status=None)
    assert (state(home), state(repo)) == before


def test_setup_keeps_choices_and_goes_past_a_broken_agent(home):
    lore("connect", "gemini", "--allow-write", "--no-reminders")
    path = home / ".gemini/settings.json"
    chosen = path.read_text()
    write(path, chosen.replace(str(BIN), "/old/bin"))
    write(home / ".codex/config.toml", "[broken")
    (home / ".qwen").mkdir()
    assert "config.toml" in lore("setup", "--yes", status=1).stderr
    assert (path.read_text(), status("qwen")) == (chosen, "connected")


def test_uninstall_lists_what_it_cannot_edit_and_goes_on(home, tmp_path, repo):
    lore("hooks", "install")
    lore("connect", "codex")
    lore("connect", "pi", env={"PI_CODING_AGENT_DIR": tmp_path / "pi"})
    write(home / ".codex/config.toml", "[mcp_servers.lore")
    errors = lore("uninstall", "--yes", status=1).stderr
    assert ".codex/config.toml" in errors
    assert "pi/mcp.json" in errors
    assert not (home / ".codex/hooks.json").exists()
    assert not (repo / ".git/hooks/post-checkout").exists()


def test_moved_and_deleted_repositories(tmp_path):
    for name in ("used", "unused", "deleted"):
        lore("hooks", "install", cwd=new_repository(tmp_path / name))
    used = (tmp_path / "used").rename(tmp_path / "used-2")
    unused = (tmp_path / "unused").rename(tmp_path / "unused-2")
    shutil.rmtree(tmp_path / "deleted")
    lore("search", "a", cwd=used)
    said = lore("uninstall", "--yes", "--purge").stdout
    assert "/unused is gone" in said
    assert "/deleted is gone" in said
    lore("uninstall", "--yes", "--purge", cwd=unused)
    for folder in (used, unused):
        assert not (folder / ".git/hooks/post-checkout").exists()
        assert not (folder / ".git/lore").exists()


def test_the_pre_commit_route(tmp_path, repo):
    hook = "  - {id: %s, name: a, entry: 'true', language: system, stages: [%s]}\n"
    mine = "repos:\n- repo: local\n  hooks:\n" + hook % ("mine", "pre-commit")
    ours = [hook % (f"lore-{stage}", stage) for stage in ("post-checkout", "prepare-commit-msg")]
    commit(repo, {".pre-commit-config.yaml": mine + "".join(ours)})
    assert "pre-commit-config" not in lore("uninstall", "--dry-run").stdout
    lore("hooks", "install", "--via", "pre-commit")
    lore("uninstall", "--yes", cwd=tmp_path)
    assert (repo / ".pre-commit-config.yaml").read_text() == mine
    assert not (repo / ".git/hooks/post-checkout").exists()


def test_the_line_for_a_tracked_hook_is_anyones(repo, store):
    write_memory(store, "a")
    git("config", "core.hooksPath", ".githooks")
    lines = [line for line in lore("hooks", "install").stdout.splitlines() if "|| true" in line]
    assert str(BIN) not in "".join(lines)
    hook = script(repo / ".githooks/post-checkout", f"#!/bin/sh -e\n{lines[0]}\n")
    assert "post-checkout: installed via git\nprepare" in lore("hooks", "status").stdout
    teammate = run(hook, "a", "b", "1", env={"PATH": "/nonexistent"})
    assert teammate.stdout + teammate.stderr == ""
    assert "memor" in git("switch", "-c", "topic").stderr
    assert str(hook) in lore("uninstall", "--yes", status=1).stderr


def test_installing_the_hooks_indexes(home, store):
    write_memory(store, "a")
    lore("hooks", "install")
    assert list((home / ".cache/lore").glob("*.sqlite3"))


def ending(printed):
    """Return the rows of the status, and the one command to try."""
    rows, _, to_try = printed.partition("Status:\n")[2].partition("\nTry:\n")
    (command,) = to_try.splitlines()
    return {row[:13].strip(): row[13:] for row in rows.splitlines()}, command.strip()


def test_setup_ends_with_what_is_in_place_and_what_is_not(home, repo, store):
    write_memory(store, "a")
    lore("connect", "gemini", "--allow-write")
    write(home / ".codex/config.toml", "[broken")
    rows, _ = ending(lore("setup", "--yes", status=1).stdout)
    assert rows["Git hooks"] == "installed via git"
    assert set(rows["Agents"].split("; ")) == {
        "Claude Code (may read)",
        "Codex (not connected)",
        "Gemini CLI (may read and save)",
    }
    assert rows["Memories"] == "1 from claude-code"
    assert rows["Cues"].startswith("missing for 1 memory")
    lore("config", "set", "commit.show", "off")
    assert "commit.show is off" in ending(lore("setup", "--yes", status=1).stdout)[0]["Git hooks"]


def test_without_memories_the_command_to_try_explains_saving_one(repo, store):
    git("config", "core.hooksPath", ".githooks")
    rows, command = ending(lore("setup", "--yes").stdout)
    assert (rows["Git hooks"], rows["Memories"][:8]) == ("not installed", "none yet")
    assert "Usage: lore remember" in lore(*shlex.split(command)[1:]).stdout
    assert not list(store.glob("*.md"))


def test_outside_a_repository_setup_says_where_to_run_it():
    rows, command = ending(lore("setup", "--yes").stdout)
    assert list(rows) == ["Git hooks", "Agents"]
    assert "in a repository" in command


@pytest.mark.parametrize("line", ["no-such-model -p", "''"])
def test_a_model_command_that_cannot_run_does_not_fail_setup(home, store, line):
    write_memory(store, "a")
    lore("setup", "--yes")
    write(home / ".config/lore/config.toml", f'[model]\ncommand = "{line}"\n')
    shown = lore_in_terminal("setup", columns=200).text
    assert "Not set up" not in shown
    assert "model.command cannot be run" in ending(shown)[0]["Cues"]


@pytest.mark.parametrize("line", ["''", '"" -p'])
def test_an_empty_word_is_no_model_command(home, line):
    done = lore("config", "set", "--global", "model.command", line, status=2)
    assert "empty word" in done.stderr
    assert not (home / ".config/lore/config.toml").exists()
