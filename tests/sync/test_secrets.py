"""No secret leaves the machine, however its file is encoded."""

import pytest
from helpers import TOKEN, git, lore, write, write_memory
from machines import Machine, bare

from lore_hooks import masking

PLAIN = f"token: {TOKEN}\n\n"
MIXED = "Release steps\n".encode("utf-16") + PLAIN.encode().ljust(60)


@pytest.mark.parametrize("first", ["utf-8", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("second", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("gap", [b"", b"\n"])
def test_a_secret_is_found_in_any_part_of_a_file(first, second, gap):
    start = "Café steps\n".encode(first) + gap
    assert masking.find_in_file("a.md", start + PLAIN.encode(second))
    assert not masking.find_in_file("a.md", start + "No token.\n".encode(second))


def test_sync_sends_no_secret_in_raw_bytes_or_in_a_name(repo, tmp_path):
    remote = bare(tmp_path / "notes.git")
    machine = Machine(tmp_path / "one", repo, remote)
    write(machine.store / "release.md", MIXED)
    write(machine.store / f"{TOKEN}.md", "Harmless.")
    write_memory(machine.store, "clean")
    assert sorted(machine.sync().refused) == [f"{TOKEN}.md", "release.md"]
    assert TOKEN not in git("log", "-ap", cwd=remote).stdout


def test_share_copies_no_secret_in_raw_bytes(store, tmp_path):
    write(store / "release.md", MIXED)
    team = tmp_path / "team"
    write_memory(team, "other")
    lore("link", team)
    assert "holds a secret" in lore("share", "release", "--to", "team", status=1).stderr
    assert not (team / "release.md").exists()
