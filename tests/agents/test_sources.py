import json

import pytest
from helpers import git, lore, lore_json, mirrors, new_repository, note, slug, stage, write

from lore_hooks import recall
from lore_hooks.mirror import examine
from lore_hooks.project import open_project
from lore_hooks.util import files


def codex(home, name, cwd, body="It needs TZ=UTC. Then more.", version="memories_v2", thread=None):
    head = f"thread_id: {thread or name}\nupdated_at: 2026-12-19T20:31:58+00:00\ncwd: {cwd}\n"
    path = home / ".codex" / version / "rollout_summaries" / f"{name}.md"
    return write(path, f"{head}git_branch: work\n\n# Task {name}\n\n{body}\n")


def gemini(home, name, cwd, body="# Local database\n\nIt listens\non 5544. More."):
    write(home / ".gemini/tmp" / name / ".project_root", str(cwd))
    return write(home / ".gemini/tmp" / name / "memory/db.md", body)


def qwen(home, top, body="A fact."):
    return note(home / ".qwen/projects" / slug(top) / "memory/feedback", "testing", body)


def ids(*arguments, **options):
    return sorted(one["id"] for one in lore_json("memories", *arguments, **options))


@pytest.fixture
def everyone(repo, store, home):
    note(store, "own")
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
    assert lore("context").stdout.splitlines()[-1].startswith("- [task]")
    for agent, handle in (("codex", "[task]"), ("gemini", "[db]"), ("qwen", "[testing]")):
        index = lore("context", "--for", agent).stdout
        assert (handle in index, "[own]" in index) == (False, True)


def test_histories_stay_out_of_hooks(repo, home):
    lore("hooks", "install")
    codex(home, "task", repo, "Fixed src/queue.py")
    assert git("switch", "-qc", "work").stderr == ""
    gemini(home, "widget", repo, "# Queue\n\nMind src/queue.py")
    stage(repo, {"src/queue.py": "x"})
    said = git("commit", "-m", "x").stderr
    assert ("Queue: Mind" in said, "Task" in said) == (True, False)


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
    note(store, "own")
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


def test_one_thread_is_one_memory(repo, home):
    codex(home, "old", repo, version="memories", thread="t")
    newer = codex(home, "new", repo, thread="t")
    assert ids() == ["codex:new"]
    newer.unlink()
    assert ids() == ["codex:old"]


def test_other_projects_summaries_are_read_once(repo, home, monkeypatch):
    monkeypatch.setattr(examine, "SETTLE_NANOSECONDS", 0)
    for number in range(2000):
        codex(home, f"n{number}", f"/elsewhere/{number % 50}")
    recall.memories(open_project())
    ours, opened, read = codex(home, "ours", repo), [], files.read
    monkeypatch.setattr(files, "read", lambda path, *a: opened.append(str(path)) or read(path, *a))
    assert [memory.id for memory in recall.memories(open_project())] == ["codex:ours"]
    assert [path for path in opened if path.endswith(".md")] == [str(ours)]


def test_moved_homes_and_geminis_registry(repo, tmp_path):
    moved = tmp_path / "moved"
    codex(moved, "task", repo)
    qwen(moved, repo)
    write(moved / ".gemini/projects.json", json.dumps({"projects": {str(repo): "id"}}))
    write(moved / ".gemini/tmp/id/memory/GEMINI.md", "## Added\n- Legacy.\n")
    env = {"CODEX_HOME": moved / ".codex", "GEMINI_CLI_HOME": moved, "QWEN_HOME": moved / ".qwen"}
    assert ids(env=env) == ["codex:task", "gemini-cli:GEMINI", "qwen-code:feedback/testing"]


def test_subagents_need_trust_and_stay_inside(repo, tmp_path):
    note(repo / ".claude/agent-memory/reviewer", "style")
    note(repo / ".claude/agent-memory-local/reviewer", "style")
    (repo / ".claude/agent-memory/out").symlink_to(note(tmp_path / "private", "leak").parent)
    assert (ids(), "not trusted" in lore("memories").stderr) == ([], True)
    lore("config", "set", "trusted", "true")
    assert ids() == ["claude-code@reviewer.local:style", "claude-code@reviewer:style"]


def test_another_sources_memory_cannot_be_written(everyone):
    assert "another store" in lore("remember", "db", "-d", "d", "x", status=1).stderr
    assert "another store" in lore("forget", "codex:task", status=1).stderr
    lore("remember", "claude-code:db", "-d", "d", "x")
    assert "claude-code:db" in ids()


def test_subagents_notes_in_other_worktrees(repo, tmp_path):
    lore("config", "set", "trusted", "true")
    git("worktree", "add", tmp_path / "tree")
    for tree in (repo, tmp_path / "tree"):
        note(tree / ".claude/agent-memory/reviewer", "tracked")
        note(tree / ".claude/agent-memory-local/reviewer", "local", tree.name)
    found = ids()
    assert found[0].startswith("claude-code@reviewer.local+tree-")
    assert found[1:] == ["claude-code@reviewer.local:local", "claude-code@reviewer:tracked"]
    assert ids(cwd=tmp_path / "tree") == found


def qwen_below(base, top, name="fact"):
    note(base / "projects" / slug(top) / "memory", name)


def move_qwen(path, value):
    setting = json.dumps({"advanced": {"runtimeOutputDir": str(value)}, "url": '"http://x/*\\'})
    write(path, f"// A comment.\n{setting} /* Another. */")


@pytest.mark.parametrize("name", ["QWEN_CODE_MEMORY_BASE_DIR", "QWEN_RUNTIME_DIR", "QWEN_HOME"])
def test_qwen_expands_a_tilde(name, repo, home):
    qwen_below(home / "moved", repo)
    assert ids(env={name: "~/moved"}) == ["qwen-code:fact"]


def test_qwens_settings_from_weakest_to_strongest(repo, home, tmp_path):
    lore("config", "set", "trusted", "true")
    paths = {
        "defaults": tmp_path / "managed/qwen-code/system-defaults.json",
        "user": home / ".qwen/settings.json",
        "workspace": repo / ".qwen/settings.json",
        "system": tmp_path / "managed/qwen-code/settings.json",
    }
    for name, path in paths.items():
        qwen_below(home / name, repo, name)
        move_qwen(path, "${HOME}/" + name)
        assert ids() == [f"qwen-code:{name}"]
    assert ids(env={"QWEN_RUNTIME_DIR": home / "user"}) == ["qwen-code:user"]


@pytest.mark.parametrize("env", [{}, {"QWEN_HOME": "own"}])
def test_a_clones_qwen_settings_need_trust(env, repo, tmp_path):
    qwen_below(tmp_path / "elsewhere", repo)
    move_qwen(repo / env.get("QWEN_HOME", ".qwen") / "settings.json", "../elsewhere")
    assert ids(env=env) == []
    lore("config", "set", "trusted", "true")
    assert ids(env=env) == ["qwen-code:fact"]


def test_gemini_in_and_out_of_its_sandbox(repo, home):
    gemini(home / ".cache", "widget", repo, "# Inside")
    assert ids() == ["gemini-cli:db"]
    gemini(home, "widget", repo, "# Outside")
    assert ids() == ["gemini-cli:db", "gemini-cli@widget+sandbox:db"]
    for sandbox, unloaded in (("", "Inside"), ("sandbox-exec", "Outside")):
        shown = lore("context", "--for", "gemini", env={"SANDBOX": sandbox}).stdout
        assert [word for word in ("Inside", "Outside") if word in shown] == [unloaded]


def test_a_folder_too_long_to_exist_is_nobodys(repo, home):
    codex(home, "task", repo / ("a/" * 5000))
    assert ids() == []
