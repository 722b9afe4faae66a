"""The agents' hooks end on time while they read and parse their input."""

import os
import subprocess
import sys

import pytest
from helpers import BIN, run

from lore_hooks.hooks.agent import entry
from lore_hooks.util import deadline

ENTRY_POINTS = {
    "lore_hooks.hooks.agent.entry": [],
    "lore_hooks.cli.main": ["context", "--format", "hook"],
}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the last resort exits with 1")
@pytest.mark.parametrize("module", ENTRY_POINTS)
def test_a_parser_that_never_lets_the_watchdog_run(module):
    program = (
        f"import itertools, json; from {module} import main\n"
        "json.loads = lambda *_: sum(itertools.repeat(1))\n"
        "main()"
    )
    subprocess.run(
        [BIN / "python", "-c", program, *ENTRY_POINTS[module]],
        input=b"{}" + b" " * entry.SMALL_INPUT_BYTES,
        env=os.environ | {"LORE_HOOK_SECONDS": "1"},
        check=True,
        timeout=60,
    )


def test_input_that_never_ends(monkeypatch):
    monkeypatch.setenv("LORE_HOOK_SECONDS", "0.3")
    with subprocess.Popen([BIN / "lore-agent-hook"], stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0


@pytest.mark.parametrize(("left", "expected"), [(0.5, 0.5), (-3, 0), (float("inf"), 600)])
def test_the_backstop_gets_only_the_time_that_is_left(monkeypatch, left, expected):
    delays = []
    monkeypatch.setattr(deadline, "remaining", lambda: left)
    monkeypatch.setattr(deadline, "_start_kernel_timer", lambda delay: delays.append(delay) or list)
    with deadline.hard_limit():
        assert delays == [expected + deadline.GRACE_SECONDS]


def test_an_event_of_no_interest_does_not_set_up_the_hard_limit():
    done = run(BIN / "lore-agent-hook", stdin='{"session_id": "s"}', env={"PYTHONVERBOSE": 1})
    assert "import 'lore_hooks.hooks.agent.events'" in done.stderr
    assert "import 'ctypes'" not in done.stderr
