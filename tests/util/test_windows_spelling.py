"""Windows's spellings, with `ntpath` standing in for the system."""

import ntpath
import os
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from lore_hooks.agents import slug
from lore_hooks.agents.claude_code import own_store
from lore_hooks.util import dirs, spelling


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    system = SimpleNamespace(**{**vars(os), "path": ntpath, "sep": "\\"})
    for module in (spelling, dirs, own_store):
        monkeypatch.setattr(module, "os", system)
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))


@pytest.mark.parametrize("other", ["C:/src/Widget", r"c:\src\widget", r"\\?\C:\src\Widget"])
def test_spellings_of_one_folder(other):
    assert spelling.is_same_path(other, r"C:\src\Widget")
    assert dirs.is_inside(other + "/a.py", r"C:\src\Widget")
    assert not dirs.is_inside(other, r"D:\src\Widget")


def test_paths_for_git_and_from_uris():
    assert spelling.for_git(r"src\a.py") == "src/a.py"
    assert spelling.from_uri("/c:/src/Widget") == r"c:\src\Widget"


@pytest.mark.parametrize("value", ["~/../x", r"~\..\x", r"~/\..\x", "~/D:/x"])
def test_a_memory_folder_may_not_leave_home(value):
    assert own_store._expand_home(value) == ""


def test_slugs(monkeypatch):
    folder = PureWindowsPath(r"C:\src\Widget")
    tree = {"C:\\": [folder.parent], r"C:\src": [folder]}
    monkeypatch.setattr(dirs, "subfolders", lambda parent: tree[str(parent)])
    assert slug.claude_code_slug(str(folder)) == "C--src-Widget"
    assert slug.qwen_slug(str(folder)) == "c--src-widget"
    assert slug.existing_folders("C--src-Widget") == [str(folder)]
    assert slug.existing_folders("c--src-widget") == [str(folder)]
    assert slug.folders_with_same_slug(r"c:\src\widget") == []


def test_desktop_settings_are_in_appdata(monkeypatch):
    monkeypatch.setenv("APPDATA", r"D:\Roaming")
    assert str(dirs.desktop_settings()) == r"D:\Roaming"
