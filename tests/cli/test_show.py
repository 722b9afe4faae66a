import pytest
from helpers import lore, write_memory


@pytest.mark.parametrize("name", ["claude-code:auth", "auth", "auth.md", "Auth flow", "auth_FLOW"])
def test_show_by_any_name(two, name):
    assert lore("show", name).stdout.endswith("branch:  unknown\n\nUse OAuth.\n")


def test_show_by_the_beginning_of_a_name(store):
    path = store / "deploy-steps.md"
    write_memory(store, "deploy-steps", "First build.")
    write_memory(store, "deploy-keys", "In the vault.")
    assert "First build." in lore("show", "Deploy_s").stdout
    ambiguous = lore("show", "dep", status=1).stderr
    assert "claude-code:deploy-keys, claude-code:deploy-steps" in ambiguous
    assert "no memory is named" in lore("show", "claude", status=1).stderr
    assert "no memory is named" in lore("forget", "deploy-s", status=1).stderr
    assert path.exists()
    write_memory(store, "deploy", "A whole name wins.")
    assert "A whole name wins." in lore("show", "deploy").stdout


def test_show_unknown_and_ambiguous(store, two):
    assert "Nearest: claude-code:auth" in lore("show", "auht-flow", status=1).stderr
    write_memory(store / "old", "auth")
    assert "claude-code:old/auth, claude-code:auth" in lore("show", "auth", status=1).stderr
