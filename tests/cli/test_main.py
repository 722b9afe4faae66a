import pytest
from helpers import lore, run

from lore_hooks import __version__
from lore_hooks.cli import main


def test_missing_project():
    assert "nowhere does not exist" in lore("memories", "-p", "nowhere", status=1).stderr


def test_version_and_completion(two):
    assert lore("--version").stdout == f"lore {__version__}\n"
    complete = 'eval "$(lore completion bash)"; COMP_WORDS=(lore show au) COMP_CWORD=2'
    done = run("bash", "-c", complete + '; _lore_completion lore; echo "${COMPREPLY[@]}"')
    assert done.stdout == "auth\n"


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("status", "doctor"),
        ("history", "log"),
        ("unmute", "mute NAME --undo"),
        ("add", "remember NAME"),
        ("rm", "forget NAME"),
        ("install", "setup"),
        ("serach", "search"),
        ("LIST", "list"),
        ("histroy", "log"),
    ],
)
def test_a_guessed_or_mistyped_command_gets_a_suggestion(typed, suggested):
    done = lore(typed, "staging", "--force", status=2)
    assert done.stderr.endswith(f"No such command '{typed}'. Did you mean `lore {suggested}`?\n")
    assert not done.stdout


def test_a_command_that_resembles_none_gets_no_suggestion():
    assert lore("xyzzy", status=2).stderr.endswith("No such command 'xyzzy'.\n")


@pytest.mark.parametrize("guess", main.GUESSES)
def test_each_suggestion_is_a_valid_command_line(guess):
    assert guess not in main.COMMAND_MODULES
    arguments = main.GUESSES[guess].replace("AGENT", "codex").split()
    assert main.lore.main([*arguments, "--help"], "lore", standalone_mode=False) == 0


def test_completion_after_a_guessed_command_does_not_fail():
    env = {"_LORE_COMPLETE": "bash_complete", "COMP_WORDS": "lore rm a", "COMP_CWORD": "2"}
    assert not lore(env=env).stderr
