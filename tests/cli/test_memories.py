import os

from helpers import lore, lore_json, write


def test_text(repo, two):
    assert lore("memories").stdout == (
        f"Memories for {repo} (source: claude-code)\n\n"
        "API base URL [reference]\n  Where it lives\n  Here.\n\n  There.\n\n"
        "Auth flow [project]\n  How it works\n  Use OAuth.\n"
    )


def test_brief_and_type(two):
    lines = lore("memories", "--brief", "--type", "project").stdout.splitlines()
    assert lines[2:] == ["Auth flow [project]  How it works"]


def test_json(repo, store):
    os.utime(write(store / "bare.md", "Only a body.\n"), (0, 86400))
    assert lore_json("memories") == [
        {
            "id": "claude-code:bare",
            "project_path": str(repo),
            "source_tool": "claude-code",
            "name": "bare",
            "description": "Only a body.",
            "memory_type": None,
            "content": "Only a body.",
            "file_path": str(store / "bare.md"),
            "updated_at": "1970-01-02T00:00:00Z",
            "branch": None,
        }
    ]


def test_no_memories(store):
    assert f"Looked in {store}" in lore("memories").stdout
    done = lore("memories", "-f", "json")
    assert done.stdout == "[]\n"
    assert str(store) in done.stderr
