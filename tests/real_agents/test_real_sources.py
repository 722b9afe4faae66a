"""Lore reads what the real Serena, Kilo and Qwen Code keep."""

import shutil

import drivers
import pytest
import source_drivers
from helpers import git, lore, lore_json, new_repository, write, write_memory

from lore_hooks.agents import kilo, qwen, serena
from lore_hooks.project import open_project


def described(**options):
    return {one["id"]: one["description"] for one in lore_json("memories", **options)}


@pytest.mark.parametrize("moved", [False, True])
def test_serena_writes_and_lore_reads(moved, home, repo, tmp_path):
    if moved:
        setting = f"project_serena_folder_location: {tmp_path}/central/$projectFolderName"
        write(home / ".serena/serena_config.yml", f"{setting}\nprojects: []\n")
    else:
        lore("config", "set", "trusted", "true")
    source_drivers.serena(home, repo, "project", "create", "--language", "python")
    for name in ("api/db", "global/style"):
        source_drivers.serena(home, repo, "memories", "write", name, "--content", "Port 5544.")
    assert described() == {"serena:api/db": "Port 5544."}
    assert (repo / ".serena").exists() != moved
    (folder,) = serena.AGENT.user_folders()
    assert (folder / "style.md").read_text() == "Port 5544."


@pytest.mark.parametrize("moved", [False, True])
def test_kilo_writes_in_a_worktree_and_lore_reads(moved, home, tmp_path, monkeypatch):
    repo = new_repository(tmp_path / "my café")
    git("worktree", "add", tmp_path / "tree", cwd=repo)
    env = {}
    if moved:
        env["XDG_DATA_HOME"] = str(tmp_path / "data")
        monkeypatch.setenv("XDG_DATA_HOME", env["XDG_DATA_HOME"])
    with source_drivers.kilo(home, tmp_path / "tree", env) as post:
        post("enable")
        assert described(cwd=repo) == {}
        post("remember", text="Staging is on port 5544")
        post("correct", text="Never use npm")
    assert described(cwd=repo) == {
        "kilo:project": "Staging is on port 5544",
        "kilo:corrections": "Never use npm",
    }
    assert [one.folder for one in kilo.AGENT.all_stores(open_project(repo))] == [str(repo)]


def test_qwen_code_uses_the_same_folders_in_the_repository(home, repo):
    write_memory(repo / ".qwen/team-memory", "ours")
    write_memory(repo / ".qwen/memory", "near")
    env = {"QWEN_CODE_MEMORY_TEAM": "1", "QWEN_CODE_MEMORY_LOCAL": "1"}
    prompt = drivers.qwen(home, repo, env=env).prompt
    for folder in (repo / ".qwen/team-memory", repo / ".qwen/memory", *qwen.AGENT.user_folders()):
        assert str(folder) in prompt
    lore("config", "set", "trusted", "true")
    assert sorted(described()) == ["qwen-code@local:near", "qwen-code@team:ours"]


def test_qwen_codes_transcript_names_a_folder_that_is_gone(home, tmp_path):
    repo = new_repository(tmp_path / "my.app")
    drivers.qwen(home, repo)
    shutil.rmtree(repo)
    assert [one.folder for one in qwen.AGENT.all_stores(open_project(home))] == [str(repo)]
