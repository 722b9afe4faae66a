"""What is lost by accident on one machine is not deleted on the others."""

import json
import shutil

import pytest
from helpers import TOKEN, write, write_memory

from lore_hooks.util.errors import LoreError

FACTS = "# Memory\n- Staging is on port 5544\n- Never deploy on Friday\n- Use pnpm\n"


@pytest.mark.parametrize("after", [None, "", "- [new](new.md)\n", "- A fact saved since\n"])
def test_a_wiped_store_that_had_only_an_index_is_an_accident(two, after):
    write(two.store / "MEMORY.md", FACTS)
    two.sync()
    shutil.rmtree(two.store)
    if after is not None:
        write(two.store / "MEMORY.md", after)
    with pytest.raises(LoreError, match=r"MEMORY\.md went"):
        two.sync()
    assert two.sync(force=True, dry_run=True).sent
    two.sync(restore=True)
    lines = (two.store / "MEMORY.md").read_text().splitlines()
    assert set(lines) >= set((FACTS + (after or "")).splitlines())


@pytest.mark.parametrize(("old", "new"), [(FACTS, "# Memory\n"), ("Port 1\n", "Port 2\n")])
def test_an_edit_to_the_index_is_no_accident(two, old, new):
    for content in (old, new):
        write(two.store / "MEMORY.md", content)
        assert "MEMORY.md" in two.sync().sent


def tune(machine, name):
    machine.lore("cues", "import", "-", stdin=json.dumps({"name": name, "words": [f"{name}_word"]}))
    machine.lore("mute", name)


@pytest.mark.parametrize("mishap", ["cut short", "cleared away", "deleted"])
def test_cues_and_mutes_that_were_lost_with_their_file_come_back(one, two, mishap):
    tune(one, "a")
    one.sync()
    two.sync()
    (folder,) = two.home.glob(".local/state/lore/projects/*")
    for path in (folder / "cues.json", folder / "mutes.json"):
        if mishap == "deleted":
            path.unlink()
        else:
            path.write_text("{")
    tune(two, "b")
    if mishap == "cleared away":
        for path in folder.glob("*.damaged-*"):
            path.unlink()
    two.sync()
    one.sync()
    for machine in (one, two):
        assert machine.lore("cues").stdout.count("_word") == 2
        assert machine.lore("mute").stdout == "claude-code:a\nclaude-code:b\n"
    two.lore("mute", "a", "--undo")
    two.sync()
    one.sync()
    assert one.lore("mute").stdout == "claude-code:b\n"


@pytest.mark.parametrize("how", ["here", "unreachable", "from elsewhere"])
def test_every_sync_records_the_history(one, remote, tmp_path, how):
    one.sync()
    write_memory(one.store, "secret", TOKEN)
    before = one.files()
    if how == "unreachable":
        shutil.rmtree(remote)
    if how == "from elsewhere":
        one.lore("sync", "--all", cwd=tmp_path, status=1)
    else:
        one.lore("sync", status=1)
    (one.store / "secret.md").unlink()
    one.lore("restore", "secret")
    assert one.files()["secret.md"] == before["secret.md"]


def test_restoring_a_wiped_store_keeps_its_cues(one):
    tune(one, "a")
    one.sync()
    shutil.rmtree(one.store)
    one.lore("sync", status=1)
    assert "Sent" not in one.lore("sync", "--restore").stdout
    assert "a_word" in one.lore("cues").stdout
