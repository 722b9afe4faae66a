import os
import pty
import re
import select
import subprocess

import pytest
from helpers import BIN, lore, write_memory


def shown_on(reader):
    """These terminals have a size of 0. With nothing to read, a bare read would wait for ever."""
    assert select.select([reader], [], [], 60)[0], "nothing was shown"
    return os.read(reader, 9999)


@pytest.mark.parametrize("command", ["memories", "memories -f json", "show evil", "search evil"])
def test_control_characters_never_reach_the_terminal(store, command):
    write_memory(
        store, "evil", "evil \x1b]0;title\x07 \x9b31m \u202e", description="evil \x1b[2J\r"
    )
    assert not re.search("[\x1b\x07\x9b\r\u202e]", lore(*command.split()).stdout)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_follows_the_terminal(two, no_color, coloured):
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color}
    subprocess.run([BIN / "lore", "search", "oauth"], stdout=terminal, env=environment, check=True)
    shown = shown_on(reader)
    os.close(reader)
    os.close(terminal)
    assert (b"mOAuth\x1b[0m" in shown, b"\x1b" in shown) == (coloured, coloured)


def test_a_diff_is_coloured_on_a_terminal(store):
    write_memory(store, "a", "Old.")
    lore("memories")
    write_memory(store, "a", "New.")
    reader, terminal = pty.openpty()
    subprocess.run([BIN / "lore", "diff"], stdout=terminal, check=True)
    shown = shown_on(reader)
    os.close(terminal)
    os.close(reader)
    assert b"\x1b[31m-Old.\x1b[0m" in shown
    assert b"\x1b[32m+New.\x1b[0m" in shown
