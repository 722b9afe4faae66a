"""A preference that was taught in one repository reaches the real Codex in another."""

import drivers
from connecting import connect
from helpers import lore, new_repository, write_memory


def test_a_shared_preference_reaches_codex_elsewhere(home, repo, store, tmp_path):
    write_memory(store, "terse", "BODY-OF-TERSE", description="HOOK-OF-TERSE", kind="feedback")
    other = new_repository(tmp_path / "gadget")
    connect("codex", home, other)
    assert "HOOK-OF-TERSE" not in drivers.codex(home, other).prompt

    (home / "notes").mkdir()
    lore("link", "--global", home / "notes")
    lore("share", "terse", "--to", home / "notes")

    run = drivers.codex(home, other, [("lore:memory_read", {"name": "linked@notes:terse"})])
    assert "[linked@notes:terse] terse — HOOK-OF-TERSE" in run.prompt
    assert "BODY-OF-TERSE" in run.results[0]
