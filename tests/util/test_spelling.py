"""Paths that differ in case or accents: one on macOS's usual file system, two on Linux's."""

import json
import math
import os
import sys
import unicodedata
from types import SimpleNamespace

import pytest
from helpers import git, lore, names, new_repository, write, write_memory

from lore_hooks.agents import gemini, linked, shared, trust
from lore_hooks.agents.claude_code import transcripts
from lore_hooks.doctor import store_checks, suggestions
from lore_hooks.git.layout import find_layout
from lore_hooks.installers import settings_edits, uninstall
from lore_hooks.project import open_project
from lore_hooks.recall import all_projects
from lore_hooks.recall.all_projects import AllProjects
from lore_hooks.state import projects, settings
from lore_hooks.util import dirs, spelling
from lore_hooks.writer import adopt, compose

STORED = "Caf\u00e9"
OTHERS = ["caf\u00e9", "Cafe\u0301", "CAFE\u0301"]


@pytest.fixture
def cafe(tmp_path):
    folder = new_repository(tmp_path / STORED)
    write(folder / "src/Men\u00fc.py", "")
    return folder


@pytest.fixture
def folding(cafe, tmp_path, monkeypatch):
    """Stands in for `os.stat` and `os.lstat`, which then find a name in any spelling."""

    def key(name):
        return unicodedata.normalize("NFD", name).lower()

    stored = {key(str(path)): str(path) for path in [cafe, *cafe.rglob("*")]}

    def folds(function):
        return lambda path, **options: function(stored.get(key(str(path)), path), **options)

    monkeypatch.setattr(os, "stat", folds(os.stat))
    monkeypatch.setattr(os, "lstat", folds(os.lstat))


@pytest.fixture
def macos(folding, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")


def accept(home, folder):
    entries = {str(folder): {"hasTrustDialogAccepted": True}}
    write(home / ".claude.json", json.dumps({"projects": entries}))


@pytest.mark.parametrize("name", OTHERS)
def test_another_spelling_is_the_same_project(cafe, folding, home, name):
    other = cafe.parent / name
    project = open_project(cafe)
    accept(home, other)
    write(home / ".gemini/tmp/cafe/.project_root", str(other))
    write(home / ".gemini/tmp/cafe/memory/a.md", "A fact.")
    assert project.owns(str(other / "gone"))
    assert project.path_in_checkout(str(other / "src/new.py")) == "src/new.py"
    assert dirs.is_inside(other / "src", cafe)
    assert trust.is_trusted(project)
    assert [(one.qualifier, one.in_prompt) for one in gemini.stores(project)] == [("", True)]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that tells them apart")
@pytest.mark.parametrize("name", OTHERS)
def test_they_stay_two_where_the_file_system_has_two(cafe, home, name):
    other = cafe.parent / name
    accept(home, other)
    for make in (lambda: None, other.mkdir):
        make()
        project = open_project(cafe)
        assert not project.owns(str(other))
        assert project.path_in_checkout(str(other / "a.py")) is None
        assert not dirs.is_inside(other / "src", cafe)
        assert not trust.is_trusted(project)
    other.rmdir()
    other.symlink_to(cafe)
    assert not dirs.is_inside(other / "src", cafe)


def test_on_macos_a_named_path_takes_the_stored_spelling(cafe, macos):
    project = open_project(cafe.parent / OTHERS[2])
    assert project.root == cafe
    assert project.path_in_checkout(str(cafe / "SRC/menu\u0308.py")) == "src/Men\u00fc.py"
    assert project.path_in_checkout(str(cafe / "ne\u0301w.py")) == "n\u00e9w.py"


def test_a_project_listed_in_another_spelling_keeps_its_id(cafe, folding):
    layout = open_project(cafe).layout
    listed_id = projects.identify(layout).id[::-1]
    projects.add_to_list(projects.KnownProject(listed_id, str(cafe.parent / OTHERS[0])))
    assert projects.identify(layout).id == listed_id
    projects.record_identity(layout, projects.identify(layout), has_memories=True)
    assert projects.identify(layout) == (listed_id, True, True, False)


def test_a_link_to_the_project_itself_adds_nothing(cafe, folding, home):
    link = settings.Link(
        "self", settings.PROJECT, str(cafe.parent / OTHERS[0]), home / "x", "links.self"
    )
    assert linked.stores_of(open_project(cafe), link) == []


def test_a_worktree_may_be_recorded_in_another_spelling(cafe, tmp_path, request):
    main = new_repository(tmp_path / "main")
    git("worktree", "add", "--detach", cafe / "tree", cwd=main)
    request.getfixturevalue("folding")
    back_link = main / ".git/worktrees/tree/gitdir"
    write(back_link, f"{cafe}/TREE/.git\n")
    assert find_layout(str(cafe / "tree")).root == str(main)
    write(back_link, f"{cafe}/other/.git\n")
    assert find_layout(str(cafe / "tree")).root == str(cafe / "tree")


def test_a_project_in_two_spellings_is_counted_once(cafe, macos):
    project = open_project(cafe)
    projects.add_to_list(projects.KnownProject(project.id, str(cafe.parent / OTHERS[2])))
    assert [one.root for one in AllProjects(project).projects] == [cafe]
    assert all_projects.roots(project) == [str(cafe)]
    assert len(uninstall._repositories(uninstall.Removal(), project.layout)) == 1


def test_a_folder_is_linked_and_unlinked_in_any_spelling(cafe, macos):
    project = open_project(cafe)
    link = settings_edits.add_link(
        project, f"{cafe.parent / OTHERS[2]}/SRC", everywhere=False, as_folder=True
    )
    assert link.path == "src"
    assert settings_edits.remove_links(project, f"{cafe}/Src", everywhere=False) == [link]


def test_a_folder_linked_in_another_spelling_is_not_suggested(cafe, home, request):
    write_memory(cafe / "notes", "a")
    write(cafe / "notes/MEMORY.md", "- [a](a.md)\n")
    request.getfixturevalue("macos")
    assert "lore link" in "".join(suggestions.link_hints(open_project(cafe)))
    write(cafe / ".git/lore/config.toml", f'[links.notes]\nfolder = "{cafe}/NOTES"\n')
    assert suggestions.link_hints(open_project(cafe)) == []


def test_a_folder_that_is_gone_lay_beside_the_project_in_any_spelling(cafe, request):
    project = open_project(new_repository(cafe / "new"))
    request.getfixturevalue("macos")
    gone = str(cafe.parent / OTHERS[2] / "old")
    later_notes = [(SimpleNamespace(changed=math.inf), b"")]
    assert store_checks._could_be_renamed(project, gone, shared.store(project), later_notes)


def test_a_transcript_may_name_a_file_in_another_spelling(cafe, folding):
    name = "src/Men\u00fc.py"
    assert transcripts._same_file(str(cafe.parent / OTHERS[0] / name), str(cafe / name))


def test_a_store_to_adopt_takes_the_stored_spelling(cafe, request):
    write(cafe / "old/MEMORY.md", "")
    request.getfixturevalue("macos")
    assert adopt.find_source(open_project(cafe), str(cafe / "OLD")) == cafe / "old"


def test_a_glob_takes_the_stored_spelling(cafe, macos):
    assert compose.normalize_globs(open_project(cafe), [f"{cafe}/SRC/*.py"]) == ("src/*.py",)


def test_the_usual_comparison_asks_the_system_nothing(cafe, monkeypatch):
    project = open_project(cafe)
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat", "listdir"):
            patch.delattr(os, name)
        assert project.checkout_of(f"{cafe}/a/b") == str(cafe)
        assert project.checkout_of("/elsewhere/a") is None
        assert not dirs.is_inside(f"{cafe}s", cafe)
        assert dirs.is_inside(cafe, "/")
        assert spelling.as_stored(str(cafe)) == str(cafe)


def test_the_files_that_finder_leaves_are_passed_over(store, told):
    write_memory(store, "fact")
    write(store / "._fact.md", b"\0\5\26\7\0\2\0\0Mac OS X")
    assert lore("memories").stderr == ""
    assert names("memories") == ["fact"]
