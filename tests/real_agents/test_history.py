"""Memories that the real Claude Code wrote come back from the history."""

import shutil

import drivers
from helpers import lore, snapshot
from history_helpers import events

HEAD = "---\nname: staging-db\ndescription: Staging moved port\nmetadata:\n  type: project\n---\n\n"
FACT = HEAD + "The port is 5433 — ask Zoë first.\n"
REWRITE = HEAD + "See the wiki.\n"
STYLE = "---\nname: style\ndescription: How to indent\nmetadata:\n  type: feedback\n---\n\nTabs.\n"
INDEX = "- [Staging](staging-db.md) — HOOK-OF-STAGING\n- [Style](style.md) — HOOK-OF-STYLE\n"


def writing(path, content):
    return ("Write", {"file_path": str(path), "content": content})


def claude_fills(home, repo, store):
    files = {"staging-db.md": FACT, "style.md": STYLE, "MEMORY.md": INDEX}
    calls = [writing(store / name, content) for name, content in files.items()]
    assert drivers.claude(home, repo, calls).memory_dir == store
    assert {path.name for path in store.iterdir()} == set(files)
    # Any read records what it sees.
    lore("memories")


def test_a_memory_that_claude_code_rewrote_comes_back(home, repo, store):
    claude_fills(home, repo, store)
    before = snapshot(store)
    path = store / "staging-db.md"
    # Claude Code overwrites only a file that it has read.
    reading = ("Read", {"file_path": str(path)})
    drivers.claude(home, repo, [reading, writing(path, REWRITE)])
    assert b"See the wiki." in path.read_bytes()
    assert b"5433" not in path.read_bytes()

    lore("restore", "staging-db")

    assert snapshot(store) == before
    assert [change for change, _ in events("staging-db")] == ["changed", "changed", "added"]
    assert "The port is 5433" in drivers.claude(home, repo, [reading]).results[0]


def test_a_wiped_claude_folder_comes_back_and_is_loaded_again(home, repo, store):
    claude_fills(home, repo, store)
    before = snapshot(store)
    shutil.rmtree(home / ".claude")
    shutil.rmtree(home / ".cache")
    assert "HOOK-OF-STAGING" not in drivers.claude(home, repo).prompt
    # That run made the folder again, and the restore must manage without it.
    shutil.rmtree(home / ".claude")

    lore("restore", "--deleted")

    assert snapshot(store) == before
    prompt = drivers.claude(home, repo).prompt
    # Claude Code puts a mark before each line.
    for line in INDEX.splitlines():
        assert prompt.count(line) == 1
