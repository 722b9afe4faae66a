"""A refresh says what changed, and never takes a store that it did not look at for deleted."""

import json
import os
import shutil

import pytest
from helpers import lore, slug, write, write_memory

from lore_hooks import recall
from lore_hooks.project import open_project

BOTH = ["claude-code:MEMORY", "claude-code:a"]


def refreshed():
    report = recall.refresh(open_project())._asdict()
    del report["warnings"]
    return {kind: sorted(place.id for place in places) for kind, places in report.items() if places}


@pytest.fixture
def known(store):
    write_memory(store, "a")
    write(store / "MEMORY.md", "- [a](a.md)\n")
    assert refreshed() == {"added": BOTH}
    return store


def test_added_changed_and_deleted(known):
    assert refreshed() == {}
    os.utime(known / "a.md", (0, 0))
    assert refreshed() == {}
    write_memory(known, "a", "Other.")
    write_memory(known, "b")
    write(known / "MEMORY.md", "- [b](b.md)\n")
    assert refreshed() == {"added": ["claude-code:b"], "changed": BOTH}
    (known / "b.md").unlink()
    assert refreshed() == {"deleted": ["claude-code:b"]}


def test_a_wiped_agent_folder_is_deleted(known, repo, home):
    write_memory(home / ".qwen/projects" / slug(repo) / "memory", "q")
    refreshed()
    shutil.rmtree(home / ".qwen")
    assert refreshed() == {"deleted": ["qwen-code:q"]}
    shutil.rmtree(home / ".claude")
    assert refreshed() == {"deleted": BOTH}


@pytest.mark.parametrize("wiped", [False, True])
def test_another_config_folder(known, home, monkeypatch, wiped):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    if wiped:
        shutil.rmtree(known)
    assert refreshed() == {"not_looked_at": BOTH}


def test_a_source_that_is_switched_off(known):
    lore("config", "set", "sources.off", "claude-code")
    shutil.rmtree(known)
    assert refreshed() == {"not_looked_at": BOTH}


def test_a_store_on_a_disk_that_is_not_there(known, tmp_path):
    shutil.rmtree(known)
    known.symlink_to(tmp_path / "unplugged")
    assert refreshed() == {"not_looked_at": BOTH}


def test_a_file_that_cannot_be_read(known):
    write(known / "a.md", b"\0")
    assert refreshed() == {"not_looked_at": ["claude-code:a"]}


def test_a_store_that_is_no_longer_trusted(repo, home):
    trust = {"projects": {str(repo): {"hasTrustDialogAccepted": True}}}
    write(home / ".claude.json", json.dumps(trust))
    path = write_memory(repo / ".claude/agent-memory/reviewer", "a")
    refreshed()
    write(home / ".claude.json", "{}")
    path.unlink()
    assert refreshed() == {"not_looked_at": ["claude-code@reviewer:a"]}


def test_other_projects_summaries_are_not_reported(known, home):
    write(home / ".codex/memories/rollout_summaries/a.md", "cwd: /elsewhere\n\nText")
    assert refreshed() == {}
