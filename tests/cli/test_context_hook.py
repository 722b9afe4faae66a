"""`lore context --format hook` exits 0 whatever happens."""

import json
import os
import subprocess
import sys

import pytest
from helpers import BIN, lore, run, write_memory

from lore_hooks.util import deadline

HOOK = ["context", "--format", "hook"]
EVENT = {"hook_event_name": "SessionStart", "session_id": "s", "source": "compact"}
TELL = "sessions.handle_start = lambda *given: print(json.dumps(given), file=sys.stderr)"


@pytest.fixture(autouse=True)
def one_note(store):
    write_memory(store, "a")


def has_index(stdout):
    return "- [a]" in json.loads(stdout)["hookSpecificOutput"]["additionalContext"]


def patched(patch, *arguments):
    """Run the hook with one of its parts replaced."""
    program = (
        "import itertools, json, os, signal, sys, time\n"
        "from lore_hooks.cli import agent_commands, main\n"
        "from lore_hooks.hooks.agent import sessions\n"
        "from lore_hooks.recall import startup_index\n"
        f"{patch}\n"
        "main.main()"
    )
    command = [BIN / "python", "-c", program, *HOOK, *arguments]
    done = subprocess.run(
        command, input=json.dumps(EVENT), capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "command",
    [
        "context -f hook --for nobody",
        "context -fhook --new-flag value stray",
        "context --format=hook --allow-write=maybe -z",
        "context --for --format hook --project",
        "context --project --format hook",
        "context --format hook --format nonsense",
        "--new-flag context --format hook",
        "context --new-flag=1 -zh -f=hook --for",
        "-- context --format hook",
    ],
)
def test_wrong_usage_still_gives_the_index(command):
    assert has_index(lore(*command.split()).stdout)


@pytest.mark.parametrize("spelling", ["-p {}", "-p{}", "-p={}", "--project {}", "--project={}"])
def test_the_project_option_comes_before_the_event(repo, home, spelling):
    arguments = spelling.format(repo).split()
    assert has_index(lore(*HOOK, *arguments, cwd=home, stdin='{"cwd": "/no/where"}').stdout)


def test_the_other_options_count():
    assert lore(*HOOK, "--for=claude").stdout == ""
    assert "memory_write" in lore(*HOOK, "--allow-write").stdout
    assert "memory_write" in lore(*HOOK, "--allow-write", "stray").stdout
    assert "memory_write" not in lore(*HOOK, "--allow-write=no").stdout
    assert "Usage: lore context" in lore(*HOOK, "--new-flag", "--help").stdout


def test_the_text_form_and_other_commands_keep_their_errors():
    lore("context", "--for", "nobody", status=2)
    lore("context", "--for", "hook", status=2)
    lore("context", "--project", "/no/where", status=1)
    lore("search", "context", "--format", "hook", status=2)


@pytest.mark.parametrize(
    "stdin", ["\udcff", "[]", '{"cwd": 1}', "[" * 100_000], ids=["bytes", "list", "cwd", "deep"]
)
def test_bad_input_still_gives_the_index(stdin):
    assert has_index(lore(*HOOK, stdin=stdin).stdout)


@pytest.mark.parametrize("redirect", ["<&-", "</dev/zero", "0>/dev/null", "2>&-"])
def test_odd_streams_still_give_the_index(redirect):
    assert has_index(run("sh", "-c", f"lore context -f hook {redirect}").stdout)


def test_input_that_stays_open_still_gives_the_index(repo, home):
    reading, writing = os.pipe()
    os.write(writing, json.dumps({"cwd": str(repo)}).encode())
    stdout = subprocess.check_output([BIN / "lore", *HOOK], cwd=home, stdin=reading, timeout=120)
    os.close(reading)
    os.close(writing)
    assert has_index(stdout)


@pytest.mark.parametrize("redirect", [">&-", "1</dev/null", ">&- 2>&- <&-"])
def test_output_that_cannot_be_written(redirect):
    run("sh", "-c", f"lore context -f hook {redirect}")


def test_a_reader_that_has_gone():
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run([BIN / "lore", *HOOK], input=b"", stdout=writing, check=True)
    os.close(writing)


def test_the_event_is_passed_on_before_anything_can_fail():
    told, error = patched(TELL, "--for", "codex", "-p", "/no/where").stderr.splitlines()
    assert json.loads(told) == ["codex", EVENT]
    assert "/no/where" in error
    assert json.loads(patched(TELL).stderr) == ["", EVENT]


def test_a_fault_in_passing_the_event_on_does_not_cost_the_index():
    assert has_index(patched("sessions.handle_start = None").stdout)


def test_a_fault_is_one_line_even_when_debugging(monkeypatch):
    monkeypatch.setenv("LORE_DEBUG", "1")
    assert len(patched("startup_index.index = None").stderr.splitlines()) == 1


def test_an_interrupt():
    patched("startup_index.index = lambda *_, **__: signal.default_int_handler(2, None)")


def test_a_stall_is_ended(monkeypatch):
    monkeypatch.setenv("LORE_HOOK_SECONDS", "0.3")
    done = patched("sessions.handle_start = lambda *_: time.sleep(10**6)")
    # On a busy machine the backstop, which is silent, may come first.
    assert done.stderr in (deadline.LATE.decode(), "")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the last resort exits with 1")
def test_busy_c_code_is_ended(monkeypatch):
    monkeypatch.setenv("LORE_HOOK_SECONDS", "2")
    patched("startup_index.index = lambda *_, **__: sum(itertools.repeat(1))")


def test_both_limits_are_nine_seconds():
    patch = (
        "from lore_hooks.util import deadline\n"
        "deadline.time_limit = lambda default: os.write(2, b'%d;' % default) + 600"
    )
    assert patched(patch).stderr == "9;9;"
