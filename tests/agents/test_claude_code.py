import json
import os
import shutil

import forking
import pytest
from agents.sample_stores import ids
from helpers import (
    git,
    lore,
    lore_json,
    names,
    new_repository,
    run,
    slug,
    store_of,
    write,
    write_memory,
)
from layouts import CASES, CONFIG_DIR, DISABLE, SWITCHES, switched

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.project import open_project
from lore_hooks.util import files


@pytest.mark.parametrize("name", CASES)
def test_layout(name, tmp_path):
    start, expected = CASES[name](tmp_path)
    assert shared.store(open_project(start)).folder == expected


def test_the_environment_is_built_from_nothing(home):
    ours = {"HOME", "PATH", "LANG", "GIT_CONFIG_NOSYSTEM", "LORE_MANAGED_SETTINGS_DIR", "PWD"}
    ours |= {"LORE_HOOK_SECONDS", "PYTHONPATH"}
    assert os.environ["PYTHONPATH"] == forking.for_hooks()
    assert {name for name in os.environ if not name.startswith("PYTEST_")} <= ours
    assert os.path.expanduser("~") == str(home)


def test_reading_needs_no_other_program(repo, store, tmp_path):
    write_memory(store, "one")
    git("worktree", "add", tmp_path / "tree")
    assert names(cwd=tmp_path / "tree", env={"PATH": ""}) == ["one"]


def test_composed_spelling_is_tried_second(tmp_path):
    repo = new_repository(tmp_path / "cafe\u0301")
    write_memory(store_of(tmp_path / "caf-"), "from-macos")
    assert names(cwd=repo) == ["from-macos"]


def point_elsewhere(path, folder):
    write(path, json.dumps({"autoMemoryDirectory": str(folder)}))
    write_memory(folder, folder.name)


def test_a_repository_cannot_steer_lore_until_trusted(repo, store, tmp_path):
    write_memory(store, "default")
    point_elsewhere(repo / ".claude/settings.json", tmp_path / "elsewhere")
    assert names() == ["default"]
    assert "lore config set trusted true" in lore("memories").stderr
    lore("config", "set", "trusted", "true")
    (repo / "sub").mkdir()
    assert names(cwd=repo / "sub") == ["elsewhere"]


def test_managed_settings_are_strongest(repo, home, tmp_path):
    point_elsewhere(home / ".claude/settings.json", tmp_path / "user")
    point_elsewhere(tmp_path / "managed/managed-settings.json", tmp_path / "managed-notes")
    assert names() == ["managed-notes"]


def test_store_in_the_working_tree_needs_trust_and_keeps_its_links_in(repo, home, tmp_path):
    point_elsewhere(home / ".claude/settings.json", repo / "notes")
    (repo / "notes/leak.md").symlink_to(write_memory(tmp_path / "private", "leak"))
    (repo / "notes/folder").symlink_to(tmp_path / "private")
    assert names() == []
    lore("config", "set", "trusted", "true")
    assert names() == ["notes"]
    assert lore("memories").stderr.count("a link out of a store") == 2


def test_dotfiles_repository_in_the_home_folder(home):
    write_memory(store_of(new_repository(home)), "mine")
    assert names(cwd=home) == ["mine"]


def test_config_dir_setting_stands_in_for_the_variable(repo, tmp_path):
    for name in ("alias", "variable"):
        write_memory(tmp_path / name / "projects" / slug(repo) / "memory", name)
    lore("config", "set", "--global", "claude.config_dir", tmp_path / "alias")
    assert names() == ["alias"]
    assert names(env={"CLAUDE_CONFIG_DIR": tmp_path / "variable"}) == ["variable"]


def test_repositories_do_not_see_each_other(repo, store, tmp_path):
    write_memory(store, "ours")
    write_memory(store_of(new_repository(tmp_path / "widget-other")), "theirs")
    assert names("memories", "-p", tmp_path / "widget-other") == ["theirs"]
    assert names() == ["ours"]
    assert lore_json("search", "theirs") == []


def trust(home, *folders):
    entries = {str(folder): {"hasTrustDialogAccepted": True} for folder in folders}
    write(home / ".claude.json", json.dumps({"projects": entries}))


def test_trust_stops_at_the_repositorys_root(repo, home, tmp_path):
    point_elsewhere(repo / ".claude/settings.json", tmp_path / "elsewhere")
    git("worktree", "add", tmp_path / "trees/one")
    point_elsewhere(tmp_path / "trees/one/.claude/settings.json", tmp_path / "elsewhere")
    point_elsewhere(new_repository(repo / "inner") / ".claude/settings.json", tmp_path / "inner")
    trust(home, "/", tmp_path, tmp_path / "trees")
    assert names() == names(cwd=tmp_path / "trees/one") == []
    trust(home, repo)
    assert names() == names(cwd=tmp_path / "trees/one") == ["elsewhere"]
    assert names(cwd=repo / "inner") == []


def test_outside_a_repository_a_parents_trust_counts(home, tmp_path):
    point_elsewhere(tmp_path / "plain/.claude/settings.json", tmp_path / "elsewhere")
    trust(home, tmp_path)
    assert names(cwd=tmp_path / "plain") == ["elsewhere"]


def test_trust_is_read_once_a_request_and_only_if_needed(repo, home, monkeypatch):
    opened = []
    read = files.read

    def recording(path, *limit):
        opened.append(os.path.basename(path))
        return read(path, *limit)

    monkeypatch.setattr(files, "read", recording)
    trust(home, repo)
    write(repo / ".claude/settings.json", '{"model": "opus"}')
    agents.find_stores(open_project(repo))
    assert ".claude.json" not in opened
    for agent in "abc":
        write_memory(repo / ".claude/agent-memory" / agent, "fact")
    assert len(agents.find_stores(open_project(repo))) == 4
    assert opened.count(".claude.json") == 1
    trust(home)
    assert len(agents.find_stores(open_project(repo))) == 1


@pytest.mark.parametrize(("variables", "user", "repository", "is_on"), SWITCHES)
def test_memory_switched_off(variables, user, repository, is_on, tmp_path):
    repo = switched(tmp_path, variables, user, repository)
    assert (shared.store(open_project(repo)).in_prompt) == is_on


def test_claude_is_given_the_memories_that_it_does_not_load(repo, store):
    write_memory(store, "deploy")
    assert "deploy" not in lore("context", "--for", "claude").stdout
    assert "deploy" in lore("context", "--for", "claude", env={DISABLE: "1"}).stdout


def test_an_untrusted_clone_cannot_switch_memory_off(repo):
    values = {"autoMemoryEnabled": False, "env": {DISABLE: "1"}}
    write(repo / ".claude/settings.json", json.dumps(values))
    assert shared.store(open_project(repo)).in_prompt


def test_a_relative_config_dir_does_not_make_a_clones_file_the_users(repo, home, tmp_path):
    write(home / ".claude/settings.json", json.dumps({"env": {CONFIG_DIR: "~/claude"}}))
    point_elsewhere(repo / "~/claude/settings.json", tmp_path / "private")
    assert names() == []


def test_a_clones_link_in_place_of_the_store_needs_trust(repo, home, tmp_path):
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": f"{repo}/notes"}))
    (repo / "notes").symlink_to(write_memory(tmp_path / "private", "diary").parent)
    assert names() == []


@pytest.mark.parametrize("content", ['{"PRIVATE": 1,}', '["PRIVATE"]', "[" * 100_000], ids=len)
@pytest.mark.parametrize(
    "name",
    [
        "home/.claude/settings.json",
        "widget/.claude/settings.local.json",
        "managed/managed-settings.d/a.json",
    ],
)
def test_a_settings_file_that_is_not_json_gets_one_warning(name, content, repo, tmp_path):
    path = write(tmp_path / name, content)
    (warning,) = lore("memories").stderr.splitlines()
    assert f"{path}: it is not a valid JSON object" in warning
    assert "PRIVATE" not in warning


def test_an_empty_settings_file_is_no_fault_but_a_voided_one_is(repo, home):
    path = write(home / ".claude/settings.json", "\n")
    assert lore("memories").stderr == ""
    write(path, '{"autoMemoryDirectory": "~/notes", "cleanupPeriodDays": "30"}')
    assert "the value of cleanupPeriodDays is invalid" in lore("memories").stderr


@pytest.fixture
def latin1(tmp_path_factory):
    """The variables of a locale in which Python does not read paths as UTF-8."""
    if not shutil.which("localedef") or not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("needs glibc's locale sources")
    # It takes a second to compile, so the tests share it.
    folder = tmp_path_factory.getbasetemp()
    if not (folder / "de_DE.ISO-8859-1").exists():
        run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE.ISO-8859-1")
    return {"LOCPATH": folder, "LANG": "de_DE.ISO-8859-1", "PYTHONIOENCODING": "utf-8"}


def ids_in(repo, env=None):
    return sorted(one["id"] for one in lore_json("memories", cwd=repo, env=env))


def test_latin1_finds_the_same_stores(latin1, home, tmp_path):
    repo = new_repository(tmp_path / "prøj项")
    trust(home, repo)
    write_memory(store_of(repo), "blå")
    write_memory(repo / ".claude/agent-memory/prüfer", "fact")
    write_memory(home / ".qwen/projects" / slug(repo) / "memory", "fact")
    write_memory(home / ".gemini/tmp/one/memory", "fact")
    write(home / ".gemini/tmp/one/.project_root", str(repo))
    found = ids_in(repo, latin1)
    assert len(found) == 4
    shutil.rmtree(home / ".cache")
    assert found == ids_in(repo)


def test_latin1_reads_a_setting_and_composes_its_accents(latin1, repo, home, tmp_path):
    value = f"{tmp_path}/cafe\u0301项"
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": value}))
    write_memory(tmp_path / "caf\u00e9项", "fact")
    assert names(env=latin1) == ["fact"]


def test_latin1_and_utf8_take_turns_in_a_worktree(latin1, home, tmp_path):
    repo = new_repository(tmp_path / "prøj项")
    tree = tmp_path / "trø项"
    git("worktree", "add", "--detach", tree, cwd=repo)
    write_memory(store_of(repo), "fact")
    write_memory(home / ".qwen/projects" / slug(tree) / "memory", "fact")
    summary = f"thread_id: 1\ncwd: {tree}\n\n# Task\n"
    write(home / ".codex/memories/rollout_summaries/task.md", summary)
    found = ids_in(tree, latin1)
    assert len(found) == 3
    assert found == ids_in(tree) == ids_in(tree, latin1)
    assert "Orphaned" not in lore("doctor", cwd=tree, env=latin1, status=None).stdout


def test_subagents_need_trust_and_stay_inside(repo, tmp_path):
    write_memory(repo / ".claude/agent-memory/reviewer", "style")
    write_memory(repo / ".claude/agent-memory-local/reviewer", "style")
    (repo / ".claude/agent-memory/out").symlink_to(
        write_memory(tmp_path / "private", "leak").parent
    )
    assert (ids(), "not trusted" in lore("memories").stderr) == ([], True)
    lore("config", "set", "trusted", "true")
    assert ids() == ["claude-code@reviewer.local:style", "claude-code@reviewer:style"]


def test_subagents_memories_in_other_worktrees(repo, tmp_path):
    lore("config", "set", "trusted", "true")
    git("worktree", "add", tmp_path / "tree")
    for tree in (repo, tmp_path / "tree"):
        write_memory(tree / ".claude/agent-memory/reviewer", "tracked")
        write_memory(tree / ".claude/agent-memory-local/reviewer", "local", tree.name)
    found = ids()
    assert found[0].startswith("claude-code@reviewer.local+tree-")
    assert found[1:] == ["claude-code@reviewer.local:local", "claude-code@reviewer:tracked"]
    assert ids(cwd=tmp_path / "tree") == found
