import json

import growth
import pytest
from agents.sample_stores import ids
from helpers import lore, slug, write, write_memory

from lore_hooks.agents import qwen
from lore_hooks.project import open_project


def qwen_below(base, top, name="fact"):
    write_memory(base / "projects" / slug(top) / "memory", name)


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


@pytest.mark.parametrize("parse", [qwen.without_comments, qwen.with_variables])
def test_qwens_settings_are_read_in_linear_time(parse):
    pieces = ['"', "\\", '\\"', "/*", "//", "*", "\n", "${", "$", "a"]
    for opening, unit in growth.near_matches(pieces, 30):
        growth.assert_linear(parse, opening, unit)


def test_a_store_that_qwen_does_not_load_is_in_its_index(repo, home):
    lore("config", "set", "trusted", "true")
    qwen_below(home / ".qwen", repo, "usual")
    write_memory(repo / ".qwen/memory", "near")
    write_memory(repo / ".qwen/team-memory", "ours")
    for env, expected in (
        ({}, ["near", "ours"]),
        ({"QWEN_CODE_MEMORY_TEAM": "1"}, ["near"]),
        ({"QWEN_CODE_MEMORY_LOCAL": "1"}, ["usual", "ours"]),
    ):
        index = lore("context", "--for", "qwen", env=env).stdout
        assert [name for name in ("usual", "near", "ours") if f"[{name}]" in index] == expected


def test_all_stores_and_the_users_folder(repo, home, tmp_path):
    base = home / "moved"
    move_qwen(home / ".qwen/settings.json", base)
    gone = tmp_path / "gone.app"
    for top in (repo, gone, tmp_path / "unknown"):
        qwen_below(base, top)
    chats = base / "projects" / slug(gone) / "chats"
    write(chats / "a.jsonl", "{broken")
    write(chats / "b.jsonl", json.dumps({"cwd": "/another/slug"}))
    write(chats / "c.jsonl", json.dumps({"cwd": str(gone)}) + "\n{}\n")
    write(base / "projects/-no-store/chats/a.jsonl", "{}")
    found = qwen.AGENT.all_stores(open_project())
    assert [one.folder for one in found] == [str(gone), None, str(repo)]
    assert found[2].store == base / "projects" / slug(repo) / "memory"
    assert qwen.AGENT.user_folders() == [base / "memories"]


def test_settings_in_utf16_are_not_passed_over_in_silence(tmp_path):
    path = write(tmp_path / "s.json", '{"advanced": {"runtimeOutputDir": "/a"}}'.encode("utf-16"))
    warnings = []
    assert qwen.runtime_folder(warnings.append, path) is None
    assert warnings == [f"left out the settings in {path}: it is not a valid JSON object in UTF-8"]
