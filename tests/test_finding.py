import json
import os

import pytest
from helpers import git, lore, lore_json, names, new_repository, note, slug, store_of, write
from layouts import CASES

from lore_hooks.project import open_project
from lore_hooks.stores import claude_code


@pytest.mark.parametrize("name", CASES)
def test_layout(name, tmp_path):
    start, expected = CASES[name](tmp_path)
    assert claude_code.own_store(open_project(start)).folder == expected


def test_the_environment_is_built_from_nothing(home):
    ours = {"HOME", "PATH", "LANG", "GIT_CONFIG_NOSYSTEM", "LORE_MANAGED_SETTINGS_DIR", "PWD"}
    ours.add("LORE_HOOK_SECONDS")
    assert {name for name in os.environ if not name.startswith("PYTEST_")} <= ours
    assert os.path.expanduser("~") == str(home)


def test_reading_needs_no_other_program(repo, store, tmp_path):
    note(store, "one")
    git("worktree", "add", tmp_path / "tree")
    assert names(cwd=tmp_path / "tree", env={"PATH": ""}) == ["one"]


def test_composed_spelling_is_tried_second(tmp_path):
    repo = new_repository(tmp_path / "cafe\u0301")
    note(store_of(tmp_path / "caf-"), "from-macos")
    assert names(cwd=repo) == ["from-macos"]


def point_elsewhere(path, folder):
    write(path, json.dumps({"autoMemoryDirectory": str(folder)}))
    note(folder, folder.name)


def test_a_repository_cannot_steer_lore_until_trusted(repo, store, tmp_path):
    note(store, "default")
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
    (repo / "notes/leak.md").symlink_to(note(tmp_path / "private", "leak"))
    (repo / "notes/folder").symlink_to(tmp_path / "private")
    assert names() == []
    lore("config", "set", "trusted", "true")
    assert names() == ["notes"]
    assert lore("memories").stderr.count("a link out of a store") == 2


def test_dotfiles_repository_in_the_home_folder(home):
    note(store_of(new_repository(home)), "mine")
    assert names(cwd=home) == ["mine"]


def test_config_dir_setting_stands_in_for_the_variable(repo, tmp_path):
    for name in ("alias", "variable"):
        note(tmp_path / name / "projects" / slug(repo) / "memory", name)
    lore("config", "set", "--global", "claude.config_dir", tmp_path / "alias")
    assert names() == ["alias"]
    assert names(env={"CLAUDE_CONFIG_DIR": tmp_path / "variable"}) == ["variable"]


def test_repositories_do_not_see_each_other(repo, store, tmp_path):
    note(store, "ours")
    note(store_of(new_repository(tmp_path / "widget-other")), "theirs")
    assert names("memories", "-p", tmp_path / "widget-other") == ["theirs"]
    assert names() == ["ours"]
    assert lore_json("search", "theirs") == []
