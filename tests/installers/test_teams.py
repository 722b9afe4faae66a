"""Lore in a team's `.pre-commit-config.yaml`, through the real pre-commit and prek."""

import pytest
import yaml
from helpers import CHECKOUT, commit, git, lore, run, snapshot, stage, write_memory
from rule_helpers import write_rules
from terminal import in_terminal, lore_in_terminal

CONFIG = ".pre-commit-config.yaml"
STAGES = ["pre-commit", "post-checkout", "prepare-commit-msg"]
REMINDING = ["lore-post-checkout", "lore-prepare-commit-msg"]
THEIRS = {
    "id": "theirs",
    "name": "theirs",
    "entry": "true",
    "language": "system",
    "always_run": True,
    "stages": STAGES,
}
both_frameworks = pytest.mark.parametrize("framework", ["pre-commit", "prek"])


def join_team(repo, framework="pre-commit", ids=(*REMINDING, "lore-check"), others=(THEIRS,)):
    """List the manifest's hooks as local ones, which need no environment, and install them."""
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    hooks = [hook | {"language": "system"} for hook in manifest if hook["id"] in ids]
    for hook in hooks:
        if hook["id"] == "lore-check":
            hook["args"] = ["--memories", "team", "--strict"]
    write_rules(repo / "team", "dialogs", {"adds": "alert("})
    config = {"repos": [{"repo": "local", "hooks": [*others, *hooks]}]}
    commit(repo, {CONFIG: yaml.safe_dump(config), "login.js": "one\n"})
    run(framework, "install", "--allow-missing-config", *(f"--hook-type={one}" for one in STAGES))


def remember_login(store):
    write_memory(store, "secrecy", "Never log in login.js.", "Never log in login.js")


def is_off():
    return git("config", "lore.preCommit", status=None).stdout == "false\n"


def is_config_edited():
    return bool(git("status", "--porcelain").stdout)


@both_frameworks
def test_a_removal_for_one_person_leaves_the_teams_hooks(home, repo, store, framework):
    remember_login(store)
    join_team(repo, framework)
    lore("setup", "--yes")
    lore("uninstall", "--only-me", "--purge", "--yes")
    assert not is_config_edited()
    run(framework, "install", "--overwrite")

    stage(repo, {"login.js": "alert(1)\n"})
    said = git("switch", "-c", "topic").stderr + git("commit", "-m", "Log").stderr
    assert said.count("theirs...") == len(STAGES)
    (notice,) = [line for line in said.splitlines() if "lore:" in line]
    assert "not checked" in notice
    assert not [path for path in snapshot(home) if "lore" in path.parts]
    assert not (repo / ".git/lore").exists()
    assert "you turned that off" in lore("hooks", "status").stdout

    assert "installed via pre-commit\n" in lore("setup", "--yes").stdout
    assert "lore: 1 memory" in git("switch", "-c", "other").stderr
    stage(repo, {"other.js": "alert(2)\n"})
    assert "About dialogs" in git("commit", "-m", "Log", status=1).stderr


@pytest.mark.parametrize("command", [["uninstall"], ["hooks", "uninstall"]], ids=" ".join)
@pytest.mark.parametrize("answer", ["me", "team", "quit"])
def test_it_asks_for_whom(repo, command, answer):
    join_team(repo)
    answers = [("[q]uit?", f"{answer}\n")]
    if command == ["uninstall"] and answer != "quit":
        answers.append(("Go ahead?", "y\n"))
    screen = lore_in_terminal(*command, answers=answers, status=int(answer == "quit"))
    assert (is_off(), is_config_edited()) == (answer == "me", answer == "team")
    assert ("lore-check stays" in screen.text) == (answer == "team")


@pytest.mark.parametrize("command", [["uninstall", "--yes"], ["hooks", "uninstall"]], ids=" ".join)
def test_a_script_keeps_an_earlier_choice_until_a_flag_says_otherwise(repo, command):
    join_team(repo)
    lore(*command, "--only-me")
    lore(*command)
    assert (is_off(), is_config_edited()) == (True, False)
    lore(*command, "--whole-team")
    assert "lore-post-checkout" not in (repo / CONFIG).read_text()


def test_the_check_alone_stays_off_until_it_is_installed_again(repo):
    join_team(repo, ids=["lore-check"])
    assert "--only-me" in lore("uninstall", "--dry-run").stdout
    lore("uninstall", "--only-me", "--dry-run")
    assert not is_off()
    assert "rules are not checked" in lore("uninstall", "--only-me", "--yes").stdout
    assert is_off()
    lore("hooks", "install")
    status = lore("hooks", "status").stdout
    assert "you turned that off" in status.partition("lore-check:")[2]
    lore("setup", "--yes")
    stage(repo, {"login.js": "alert(1)\n"})
    assert "About dialogs" in git("commit", "-m", "Log", status=1).stderr


def test_installing_through_pre_commit_turns_the_hooks_on(repo):
    join_team(repo)
    lore("hooks", "uninstall", "--only-me")
    assert "already off" in lore("hooks", "uninstall", "--only-me").stdout
    lore("hooks", "install", "--via", "pre-commit")
    assert not is_off()


@pytest.mark.parametrize("answer", ["y", "n"])
def test_it_does_not_offer_to_delete_the_check(repo, answer):
    join_team(repo, ids=["lore-check"])
    answers = [("lore-check for you?", f"{answer}\n")]
    lore_in_terminal("hooks", "uninstall", "--via", "pre-commit", answers=answers)
    assert (is_off(), is_config_edited()) == (answer == "y", False)


@pytest.mark.parametrize("command", [["uninstall", "--yes"], ["hooks", "uninstall"]], ids=" ".join)
def test_the_hooks_can_be_turned_off_from_a_branch_that_lacks_them(repo, command):
    git("branch", "older")
    join_team(repo)
    git("switch", "older")
    lore(*command, "--only-me")
    assert is_off()


def test_a_mistyped_switch_leaves_the_hooks_on_and_stops_nothing(repo):
    join_team(repo)
    git("config", "lore.preCommit", "disabled")
    git("commit", "--allow-empty", "-m", "Tidy")
    assert "installed via pre-commit" in lore("hooks", "status").stdout


def test_plain_hooks_are_never_the_teams():
    assert "--via git" in lore("hooks", "uninstall", "--via", "git", "--only-me", status=2).stderr


def test_plain_hooks_go_on_when_only_the_teams_are_off(repo, store):
    remember_login(store)
    join_team(repo)
    lore("hooks", "install")
    lore("hooks", "uninstall", "--via", "pre-commit", "--only-me")
    assert git("switch", "-c", "topic").stderr.count("lore: 1 memory") == 1


@both_frameworks
def test_a_hook_with_nothing_to_say_prints_only_what_the_framework_must(repo, store, framework):
    join_team(repo, framework, REMINDING, others=())
    for command in (["switch", "-qc", "topic"], ["commit", "-q", "--allow-empty", "-m", "Tidy"]):
        lines = git(*command).stderr.splitlines()
        assert [line[:10] for line in lines] == ["lore......", "- hook id:", "- duration"]

    remember_login(store)
    assert "lore: 1 memory" in git("switch", "-c", "piped").stderr
    assert "lore: 1 memory" in in_terminal("git", "switch", "-c", "seen").text
    stage(repo, {"login.js": "two\n"})
    assert "secrecy" in git("commit", "-m", "Log").stderr
    stage(repo, {"login.js": "three\n"})
    assert "secrecy" in in_terminal("git", "commit", "-m", "Log").text
