"""Lore with the real agents, against a scripted model."""

import json
import os

import drivers
import pytest
from connecting import connect
from helpers import BIN, git, lore, lore_json, slug, write, write_memory
from layouts import CASES, SWITCHES, switched

from lore_hooks.agents import shared
from lore_hooks.project import open_project

FACT = "---\nname: staging-db\ndescription: Staging moved port\nmetadata:\n  type: project\n---\n\nBODY-OF-THE-NOTE\n"  # noqa: E501
POINTER = "- [Staging](staging-db.md) — HOOK-OF-THE-NOTE\n"
READ = ("lore:memory_read", {"name": "staging-db"})


def claude_writes(home, cwd):
    folder = drivers.claude(home, cwd).memory_dir
    files = {"staging-db.md": FACT, "MEMORY.md": POINTER}
    calls = [("Write", {"file_path": str(folder / n), "content": c}) for n, c in files.items()]
    drivers.claude(home, cwd, calls)
    return folder


@pytest.mark.parametrize("name", CASES)
def test_claude_code_uses_the_same_folder(name, home, tmp_path):
    start, expected = CASES[name](tmp_path)
    env = {k: v for k, v in os.environ.items() if k.startswith(("CLAUDE_", "GIT_"))}
    run = drivers.claude(home, start, env=env, managed=tmp_path / "managed")
    assert run.memory_dir == expected
    assert shared.store(open_project(start)).folder == expected


@pytest.mark.parametrize(("variables", "user", "repository", "is_on"), SWITCHES)
def test_claude_code_is_switched_off_alike(variables, user, repository, is_on, home, tmp_path):
    repo = switched(tmp_path, variables, user, repository)
    assert bool(drivers.claude(home, repo, env=variables).memory_dir) == is_on


@pytest.mark.parametrize(
    ("env", "settings_in", "value"),
    [
        ({"QWEN_HOME": "~/moved"}, "home", ""),
        ({"QWEN_RUNTIME_DIR": "~/moved"}, "home", "~/other"),
        ({}, "home", "$HOME/moved"),
        ({}, "widget", "../home/moved"),
    ],
)
def test_qwen_code_uses_the_same_folder(env, settings_in, value, home, repo, tmp_path):
    settings = json.dumps({"advanced": {"runtimeOutputDir": value}})
    write(tmp_path / settings_in / ".qwen/settings.json", f"// A comment.\n{settings}")
    folder = home / "moved/projects" / slug(repo) / "memory"
    write(folder / "staging-db.md", FACT)
    assert str(folder) in drivers.qwen(home, repo, env=env).prompt
    lore("config", "set", "trusted", "true")
    assert [one["id"] for one in lore_json("memories", env=env)] == ["qwen-code:staging-db"]


def test_gemini_uses_the_same_folder_in_its_sandbox(home, repo, tmp_path):
    env = {"SANDBOX": "sandbox-exec", "GEMINI_CLI_HOME": tmp_path / "moved"}
    drivers.gemini(home, repo, env=env | {"GEMINI_CLI_TRUST_WORKSPACE": "true"})
    (marker,) = (tmp_path / "moved/.cache/.gemini/tmp").glob("*/.project_root")
    write(marker.parent / "memory/staging-db.md", FACT)
    found = lore_json("memories", env={"GEMINI_CLI_HOME": tmp_path / "moved"})
    assert [one["id"] for one in found] == ["gemini-cli:staging-db"]


def test_claude_code_writes_in_a_worktree_and_codex_reads_in_a_subfolder(home, repo, tmp_path):
    git("worktree", "add", "-b", "feat/db", tmp_path / "tree")
    claude_writes(home, tmp_path / "tree")
    lore("connect", "codex")
    (repo / "sub").mkdir()
    (result,) = drivers.codex(home, repo / "sub", [("lore:lore_get_memories", {})]).results
    (memory,) = json.loads(result[result.index("{") :])["memories"]
    assert (memory["content"], memory["branch"]) == ("BODY-OF-THE-NOTE", "feat/db")
    assert memory["description"] == "Staging moved port"


def test_codex_gets_the_brief_of_what_claude_code_wrote(home, repo):
    git("switch", "-c", "feat/db")
    folder = claude_writes(home, repo)
    rule = FACT.replace("staging-db", "no-force").replace("project", "feedback")
    drivers.claude(
        home, repo, [("Write", {"file_path": str(folder / "no-force.md"), "content": rule})]
    )
    git("switch", "main")
    connect("codex", home, repo)
    run = drivers.codex(home, repo, [("lore:lore_brief", {})])
    assert "call the lore tool lore_brief" in run.prompt
    _, stopped, rules = run.results[0].split("## ")
    assert "saved on feat/db) Staging moved port\n  > BODY-OF-THE-NOTE" in stopped
    assert "[no-force]" in rules


def test_the_bare_codex_mcp_add_works(home, repo, store):
    write(store / "staging-db.md", FACT)
    # Or it is a matter of this machine's speed whether the first request has the tools.
    write(home / ".codex/config.toml", "mcp_optional_startup_grace_ms = 10000\n")
    drivers.codex_mcp_add(home, "lore", "--", "lore", "mcp", "serve")
    path = f"{BIN}:{drivers.NPM}/node_modules/.bin:/usr/bin:/bin"
    assert "BODY-OF-THE-NOTE" in drivers.codex(home, repo, [READ], {"PATH": path}).results[0]


def test_codex_gets_a_moved_config_dir_through(home, repo, tmp_path):
    env = {"CLAUDE_CONFIG_DIR": tmp_path / "cfg"}
    write(drivers.claude(home, repo, env=env).memory_dir / "staging-db.md", FACT)
    lore("connect", "codex")
    assert "BODY-OF-THE-NOTE" in drivers.codex(home, repo, [READ], env).results[0]


@pytest.mark.parametrize("agent", ["codex", "gemini", "pi", "qwen", "opencode", "copilot"])
def test_the_index_arrives_once_and_bodies_on_demand(agent, home, repo):
    claude_writes(home, repo)
    connect(agent, home, repo)
    run = getattr(drivers, agent)(home, repo, [READ])
    assert (run.prompt.count("HOOK-OF-THE-NOTE"), run.prompt.count("BODY-OF-THE-NOTE")) == (1, 0)
    assert "BODY-OF-THE-NOTE" in run.results[0]


@pytest.mark.parametrize("agent", ["codex", "gemini", "pi", "copilot"])
def test_a_large_store_is_not_cut_by_the_client(agent, home, repo, store):
    for number in range(150):
        write_memory(
            store, f"n{number}", "Some words. " * 250, f"Fact {number}, " + "described " * 12
        )
    write_memory(store, "long", "长い text " * 10_000)
    connect(agent, home, repo, tools=("memory_read", "lore_get_memories"))
    calls = [("lore:lore_get_memories", {}), ("lore:memory_read", {"name": "long"})]
    run = getattr(drivers, agent)(home, repo, calls)
    assert lore("context", "--for", agent).stdout.strip() in run.prompt
    for result in run.results:
        assert "next_offset" in json.JSONDecoder().raw_decode(result, result.index("{"))[0]
        assert "truncated" not in result


def test_codex_saves_and_claude_code_reads_and_edits(home, repo, store):
    connect("codex", home, repo, "--allow-write")
    drivers.approve_codex_tool(home, "memory_write")
    arguments = {"name": "deploy", "description": "Deploy: BLUE slot", "body": "Use the blue one."}
    run = drivers.codex(home, repo, [("lore:memory_write", arguments)])
    assert "save it with the lore tool memory_write" in run.prompt
    path = str(store / "deploy.md")
    edit = {"file_path": path, "old_string": "the blue one", "new_string": "the green one"}
    run = drivers.claude(home, repo, [("Read", {"file_path": path}), ("Edit", edit)])
    assert "- [deploy](deploy.md) — Deploy: BLUE slot" in run.prompt
    (memory,) = lore_json("memories")
    assert (memory["description"], memory["content"]) == ("Deploy: BLUE slot", "Use the green one.")
    assert memory["branch"] == "main"


def test_gemini_writes_and_claude_code_reads(home, repo):
    drivers.trust_gemini_folder(home, repo)
    drivers.gemini(home, repo)
    ids = json.loads((home / ".gemini/projects.json").read_text())["projects"]
    path = home / ".gemini/tmp" / ids[str(repo)] / "memory/deploy.md"
    content = "# Deploying\n\nUse the BLUE slot. FURTHER-DETAIL"
    drivers.gemini(home, repo, [("write_file", {"file_path": str(path), "content": content})])
    lore("connect", "claude")
    run = drivers.claude(home, repo, [("lore:memory_read", {"name": "gemini-cli:deploy"})])
    assert run.prompt.count("[Deploying] — Use the BLUE slot.") == 1
    assert "FURTHER-DETAIL" in run.results[0]


def test_a_renamed_repository_gets_its_memories_back(home, repo, tmp_path):
    old = claude_writes(home, repo)
    renamed = repo.rename(tmp_path / "gadget")
    assert "HOOK-OF-THE-NOTE" not in drivers.claude(home, renamed).prompt
    assert f"lore adopt {old}" in lore("doctor", cwd=renamed, status=1).stdout
    lore("adopt", old, cwd=renamed)
    assert "HOOK-OF-THE-NOTE" in drivers.claude(home, renamed).prompt
    assert "Nothing needs action" in lore("doctor", cwd=renamed).stdout
