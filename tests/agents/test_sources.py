import json

import pytest
from agents.sample_stores import codex, gemini, ids, qwen
from helpers import git, lore, lore_json, mirrors, new_repository, write, write_memory


@pytest.fixture
def everyone(repo, store, home):
    write_memory(store, "own")
    codex(home, "task", repo)
    gemini(home, "widget", repo)
    qwen(home, repo)


def test_each_source(everyone):
    keys = ("id", "name", "description", "memory_type", "branch")
    assert [tuple(one[key] for key in keys) for one in lore_json("memories")] == [
        ("gemini-cli:db", "Local database", "It listens on 5544.", None, None),
        ("claude-code:own", "own", "About own", "project", None),
        ("codex:task", "Task task", "It needs TZ=UTC.", "history", "work"),
        ("qwen-code:feedback/testing", "testing", "About testing", "project", None),
    ]
    headings = [line for line in lore("memories").stdout.splitlines() if "source: " in line]
    assert [h.split()[-1] for h in headings] == [
        "claude-code)",
        "codex)",
        "gemini-cli)",
        "qwen-code)",
    ]


def test_choosing_sources(everyone):
    assert ids("--source", "codex") == ["codex:task"]
    assert lore_json("search", "5544", "--source", "codex") == []
    lore("config", "set", "sources.off", "codex,qwen-code")
    assert ids() == ["claude-code:own", "gemini-cli:db"]


def test_context_puts_histories_last_and_leaves_out_the_agents_own(everyone):
    assert lore("context").stdout.splitlines()[-1].startswith("- [Task task]")
    for agent, handle in (("codex", "[task]"), ("gemini", "[db]"), ("qwen", "[testing]")):
        index = lore("context", "--for", agent).stdout
        assert (handle in index, "[own]" in index) == (False, True)


def test_subfolders_and_worktrees_belong_even_once_removed(repo, home, tmp_path):
    tree = tmp_path / "widget-wt"
    git("worktree", "add", tree)
    for name, folder in (("sub", repo / "api"), ("tree", tree / "api")):
        codex(home, name, folder)
        gemini(home, name, folder)
    qwen(home, tree)
    found = ids()
    assert found[:4] == ["codex:sub", "codex:tree", "gemini-cli@sub:db", "gemini-cli@tree:db"]
    assert found[4].startswith("qwen-code@widget-wt-")
    git("worktree", "remove", tree)
    assert ids() == found
    new_repository(tree)
    assert ids() == ["codex:sub", "gemini-cli@sub:db"]


def test_decoys_are_never_listed_or_kept(repo, store, home, tmp_path):
    write_memory(store, "own")
    for name, folder in (
        ("nested", new_repository(repo / "vendor/lib")),
        ("sibling", new_repository(tmp_path / "widget-other")),
        ("gone", tmp_path / "widget2"),
        ("above", tmp_path),
    ):
        codex(home, name, folder, "INTRUDER")
        gemini(home, name, folder, "INTRUDER")
        qwen(home, folder, "INTRUDER")
    gemini(home, "widget", repo)
    for name in ("memory_summary.md", "MEMORY.md", "raw_memories.md", "extensions/a.md"):
        write(home / ".codex/memories" / name, f"cwd: {repo}\n\nINTRUDER")
    for name in (".inbox/a.md", "skills/a.md"):
        write(home / ".gemini/tmp/widget/memory" / name, "INTRUDER")
    for path in (repo / "GEMINI.md", repo / "CLAUDE.md", home / ".claude/agent-memory/a/b.md"):
        write(path, "INTRUDER")
    assert ids() == ["claude-code:own", "gemini-cli:db"]
    assert b"intruder" not in mirrors()[0].read_bytes().lower()


def test_moved_homes_and_geminis_registry(repo, tmp_path):
    moved = tmp_path / "moved"
    codex(moved, "task", repo)
    qwen(moved, repo)
    write(moved / ".gemini/projects.json", json.dumps({"projects": {str(repo): "id"}}))
    write(moved / ".gemini/tmp/id/memory/GEMINI.md", "## Added\n- Legacy.\n")
    env = {"CODEX_HOME": moved / ".codex", "GEMINI_CLI_HOME": moved, "QWEN_HOME": moved / ".qwen"}
    assert ids(env=env) == ["codex:task", "gemini-cli:GEMINI", "qwen-code:feedback/testing"]


def test_another_sources_memory_cannot_be_written(everyone):
    assert "another store" in lore("remember", "db", "-d", "d", "x", status=1).stderr
    assert "another store" in lore("forget", "codex:task", status=1).stderr
    lore("remember", "claude-code:db", "-d", "d", "x")
    assert "claude-code:db" in ids()


def test_a_nested_index_is_no_memory(repo, store, home):
    for folder in (store, qwen(home, repo).parent.parent):
        write(folder / "bare/MEMORY.md", "# Index\n\n- [A](a.md) — about a\n")
        write(folder / "more/MEMORY.md", "- [A](a.md) — about a\n\nStaging is on 5544.\n")
    assert {one["id"]: one["memory_type"] for one in lore_json("memories")} == {
        "claude-code:more/MEMORY": "index",
        "qwen-code:more/MEMORY": "index",
        "qwen-code:feedback/testing": "project",
    }


@pytest.mark.parametrize("name", ["serena", "kilo"])
def test_a_source_alone_cannot_be_connected(name, repo, home):
    (home / f".{name}").mkdir()
    assert name not in lore("connect").stdout + lore("connect", "--help").stdout
    assert "is not one of" in lore("connect", name, status=2).stderr
