"""Nothing inside a hook outlasts its time limit. Each stall here would otherwise never end."""

import fcntl
import os
import subprocess
import sys

import pytest
from helpers import BIN, git, lore, run, stage, write, write_memory

from lore_hooks.util import deadline

STALLS = {
    "python": "while True: pass",
    "waiting": "time.sleep(10**6)",
    "pattern": "re.match('(a+)+b', 'a' * 99)",
    "busy C code": "sum(itertools.repeat(1))",
}
HOOKS = {"post_checkout": ["a", "b", "1"], "prepare_commit_msg": ["message"]}
HINT = (
    "\n# Please enter the commit message for your changes. Lines starting\n"
    "# with '#' will be ignored, and an empty message aborts the commit.\n"
)


def stalled(hook, function, stall, seconds="0.3", platform=sys.platform):
    program = (
        "import itertools, re, sys, time\n"
        "from lore_hooks import recall; from lore_hooks.hooks import entry\n"
        "from lore_hooks.hooks.git import display, message\n"
        f"def stall(*arguments, **options):\n    {STALLS[stall]}\n"
        f"{function} = stall; sys.platform = {platform!r}\n"
        f"sys.exit(entry.{hook}())"
    )
    command = [BIN / "python", "-c", program, *HOOKS[hook]]
    environment = os.environ | {"LORE_HOOK_SECONDS": seconds}
    return subprocess.run(command, env=environment, capture_output=True, timeout=120)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the last resort exits with 1")
@pytest.mark.parametrize("stall", STALLS)
@pytest.mark.parametrize("hook", HOOKS)
def test_a_stalled_hook_ends_and_succeeds(repo, hook, stall):
    done = stalled(hook, "recall.refreshing.read", stall)
    assert done.returncode == 0
    assert done.stderr in (deadline.LATE, b"")


def test_busy_c_code_is_ended_on_other_systems_too(repo):
    done = stalled("post_checkout", "recall.overview", "busy C code", "2", platform="freebsd")
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("function", ["entry._left_to_plain_hook", "message.remove_reminder"])
def test_the_limit_covers_the_first_steps(repo, function):
    done = stalled("prepare_commit_msg", function, "waiting")
    assert (done.returncode, done.stderr) == (0, deadline.LATE)


def test_the_limit_covers_the_last_step(store):
    write_memory(store, "a")
    assert stalled("post_checkout", "display.print_lines", "waiting", "2").returncode == 0


@pytest.mark.parametrize("value", ["", "soon", "0", "-1", "nan", "inf"])
def test_the_limit_is_two_seconds_unless_another_is_chosen(monkeypatch, value):
    assert deadline.time_limit() == 600
    monkeypatch.setenv("LORE_HOOK_SECONDS", value)
    assert 1 < deadline.time_limit() < 2
    monkeypatch.delenv("LORE_HOOK_SECONDS")
    assert 1 < deadline.time_limit() < 2


def test_a_held_lock_costs_neither_the_commit_nor_the_reminder(repo, store):
    write_memory(store, "a", "See src/a.py.")
    lore("hooks", "install")
    lore("memories")
    stage(repo, {"src/a.py": "x"})
    (repo / ".git/lore").mkdir(exist_ok=True)
    descriptor = os.open(repo / ".git/lore", os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        assert "About a" in git("commit", "-m", "x").stderr
    finally:
        os.close(descriptor)


def test_a_huge_message_file_gets_its_reminder_and_loses_it_again(repo, store, tmp_path):
    write_memory(store, "a", "See src/a.py.")
    stage(repo, {"src/a.py": "x"})
    before = HINT + "+1234567\n" * 4_000_000
    message = write(tmp_path / "message", before)
    run("lore-prepare-commit-msg", message)
    assert message.read_text().startswith(HINT + "# |lore| Memories")
    run("lore-prepare-commit-msg", message, "message")
    assert message.read_text() == before


def test_a_memory_about_a_key_file_is_no_trap(store):
    steps = "".join(f"NOTE: step {number}. Why: it broke once.\n" for number in range(40))
    write_memory(store, "key", "It must begin with\n-----BEGIN RSA " + "PRIVATE KEY-----\n" + steps)
    lore("hooks", "install")
    assert git("switch", "-qc", "work").stderr == "lore: 1 memory for widget\n"
    assert "step 39" in lore("memories").stdout
