import pytest
from agents.sample_stores import ids
from helpers import commit, git, lore, new_repository, write

pytestmark = pytest.mark.parametrize(
    ("folder", "prefix"),
    [
        (".serena/memories", "serena"),
        (".qwen/team-memory", "qwen-code@team"),
        (".qwen/memory", "qwen-code@local"),
    ],
)


def test_it_needs_trust_once_it_holds_something(folder, prefix, repo):
    (repo / folder).mkdir(parents=True)
    assert "not trusted" not in lore("memories").stderr
    write(repo / folder / "api/db.md", "Port 5544.")
    assert "not trusted" in lore("memories").stderr
    assert ids() == []
    lore("config", "set", "trusted", "true")
    assert ids() == [f"{prefix}:api/db"]


def test_no_link_leads_out(folder, prefix, tmp_path, monkeypatch):
    # Without git there is no question of trust, and the links are still refused.
    tree = tmp_path / "unpacked"
    write(tree / folder / "own.md", "A fact.")
    monkeypatch.chdir(tree)
    (tree / folder / "file.md").symlink_to(write(tmp_path / "private/a.md", "Private."))
    (tree / folder / "folder").symlink_to(tmp_path / "private")
    assert ids() == [f"{prefix}:own"]
    top = (tree / folder).parent
    top.symlink_to(top.rename(tmp_path / "outside"))
    assert ids() == []
    assert "leaves the working tree" in lore("memories").stderr


def test_a_tracked_memory_is_one_memory_until_it_differs(folder, prefix, repo, tmp_path):
    lore("config", "set", "trusted", "true")
    commit(repo, {f"{folder}/db.md": "Port 5544.", f"{folder}/same.md": "Port 5544."})
    tree = tmp_path / "tree"
    git("worktree", "add", tree)
    both = [f"{prefix}:db", f"{prefix}:same"]
    assert ids(cwd=tree) == both
    write(tree / folder / "db.md", "Port 6655.")
    (added,) = set(ids()) - set(both)
    assert "tree-" in added
    git("worktree", "remove", "--force", tree)
    write(new_repository(tree) / folder / "db.md", "Another repository's.")
    assert ids() == both
