"""Claude Code's server entry has `alwaysLoad`, which earlier releases did not write."""

import json
import re

from connect_helpers import EXISTING, files, status
from helpers import lore, write


def entry(home):
    return json.loads((home / ".claude.json").read_text())["mcpServers"]["lore"]


def connect_as_before(home):
    lore("connect", "claude")
    path = home / ".claude.json"
    write(path, re.sub(rb',\s*"alwaysLoad": true', b"", path.read_bytes()))
    assert sorted(entry(home)) == ["args", "command"]


def test_an_earlier_entry_works_is_updated_and_is_removed(home):
    for name, content in EXISTING["claude"].items():
        write(home / name, content)
    before = files(home)
    for updates in (False, True):
        connect_as_before(home)
        assert status("claude") == "connected (run `lore connect claude` to update the set-up)"
        if updates:
            lore("connect", "claude")
            assert (entry(home)["alwaysLoad"], status("claude")) == (True, "connected")
        lore("connect", "claude", "--remove")
        assert files(home) == before


def test_the_users_choice_stays(home):
    write(home / ".claude.json", '{"mcpServers": {"lore": {"alwaysLoad": false}}}')
    lore("connect", "claude")
    assert (entry(home)["alwaysLoad"], status("claude")) == (False, "connected")
