"""Run a program in a real pseudo-terminal."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

import pexpect
from helpers import BIN

_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\]8;[^\x1b]*\x1b\\")

# On a busy machine any command may draw a spinner. Once erased, it is no part of the screen.
_ERASED_SPINNER = re.compile(r"(?:\r[-|/\\] [^\r\n]+ \(\d+ s\) *)+\r +\r")


class Screen(NamedTuple):
    # Both streams, with their colours and links.
    raw: str

    @property
    def text(self):
        return _CONTROLS.sub("", _ERASED_SPINNER.sub("", self.raw))

    @property
    def lines(self):
        return self.text.splitlines()


def in_terminal(*command, columns=80, rows=24, answers=(), env=None, status=0):
    """`answers` are pairs: what to wait for, and what to type then. The pager is `cat`."""
    environment = os.environ | {"TERM": "xterm-256color", "PAGER": "cat"}
    environment |= {name: str(value) for name, value in (env or {}).items()}
    program, *arguments = map(os.fspath, command)
    child = pexpect.spawn(
        program, arguments, env=environment, dimensions=(rows, columns), timeout=300
    )
    child.delaybeforesend = None
    child.ptyproc.delayafterclose = 0
    shown = b""
    for prompt, answer in answers:
        child.expect_exact(prompt.encode())
        shown += child.before + child.after
        if answer == "\x03":
            _wait_until_asleep(child.pid)
        child.send(answer.encode())
    shown += child.read()
    child.wait()
    child.close()
    screen = Screen(shown.decode(errors="replace").replace("\r\n", "\n"))
    assert "Traceback" not in screen.text, screen.text
    assert "lore: unexpected" not in screen.text, screen.text
    assert status is None or child.exitstatus == status, screen.text
    return screen


def _wait_until_asleep(pid):
    """Python misses a Ctrl-C that comes just before it starts to read, until the next key."""
    status = Path(f"/proc/{pid}/status")
    while status.exists() and "State:\tR" in status.read_text():
        time.sleep(0.01)


def lore_in_terminal(*arguments, **options):
    return in_terminal(BIN / "lore", *arguments, **options)
