import pytest
from helpers import lore, note


@pytest.mark.parametrize("name", ["claude-code:auth", "auth", "auth.md", "Auth flow", "auth_FLOW"])
def test_show_by_any_name(two, name):
    assert lore("show", name).stdout.endswith("branch:  unknown\n\nUse OAuth.\n")


def test_show_unknown_and_ambiguous(store, two):
    assert "Nearest: claude-code:auth" in lore("show", "auht-flow", status=1).stderr
    note(store / "old", "auth")
    assert "claude-code:old/auth, claude-code:auth" in lore("show", "auth", status=1).stderr
