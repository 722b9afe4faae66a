"""What the real Claude Code writes on one machine, it loads on another."""

import drivers
from machines import Machine, bare

NOTE = "---\nname: staging\ndescription: Staging\nmetadata:\n  type: project\n---\n\nPort 5433.\n"


def test_a_memory_reaches_claude_code_under_another_home_and_path(tmp_path, repo):
    remote = bare(tmp_path / "notes.git")
    laptop, desktop = (Machine(tmp_path / name, repo, remote) for name in ("laptop", "desktop"))
    files = {"staging.md": NOTE, "MEMORY.md": "- [Staging](staging.md) — HOOK-OF-STAGING\n"}
    calls = [
        ("Write", {"file_path": str(laptop.store / name), "content": content})
        for name, content in files.items()
    ]
    assert drivers.claude(laptop.home, laptop.repo, calls).memory_dir == laptop.store

    laptop.lore("sync")
    desktop.lore("sync")

    reading = ("Read", {"file_path": str(desktop.store / "staging.md")})
    run = drivers.claude(desktop.home, desktop.repo, [reading])
    assert "HOOK-OF-STAGING" in run.prompt
    assert "Port 5433." in run.results[0]
