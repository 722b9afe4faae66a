import growth
import pytest
from agents.sample_stores import ids
from helpers import lore, write

from lore_hooks.agents import serena

KEY = "project_serena_folder_location"


@pytest.mark.parametrize("form", [' "{}" # Why.', " '{}'", " {} # Why.", "\r\n  {}"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_moved_folder_counts_once_it_exists(form, encoding, repo, home, tmp_path):
    lore("config", "set", "trusted", "true")
    env = {"SERENA_HOME": home}
    value = form.format(tmp_path / "all notes/$projectFolderName")
    config = f"# {KEY}: /old\r\n{KEY}:{value}\r\nprojects: []\r\n"
    (home / "serena_config.yml").write_bytes(config.encode(encoding))
    write(repo / ".serena/memories/usual.md", "A fact.")
    assert ids(env=env) == ["serena:usual"]
    write(tmp_path / "all notes/widget/memories/moved.md", "A fact.")
    assert ids(env=env) == ["serena:moved"]


def test_global_memories_belong_to_no_project(home):
    (folder,) = serena.AGENT.user_folders()
    assert folder == home / ".serena/memories/global"
    write(folder / "style.md", "A fact.")
    assert ids(cwd=home) == []


def test_the_setting_is_read_in_linear_time():
    pieces = [f"\n{KEY}:", f'\n{KEY}: "', " ", "\n", '"', "'", "#", "a"]
    for opening, unit in growth.near_matches(pieces, 30):
        growth.assert_linear(serena.location_in, opening, unit)


@pytest.mark.parametrize(
    ("entry", "location"),
    [
        (f"{KEY}: /my notes/for\n  $projectFolderName", "/my notes/for $projectFolderName"),
        (f"{KEY}:  # Why.\n  /notes", "/notes"),
        (f"{KEY}: /notes\t# Why.", "/notes"),
        (f"{KEY}: >-\n  /notes", "/notes"),
        (f'"{KEY}" : /notes', "/notes"),
        (f"{KEY}: '/dev''s notes'", "/dev's notes"),
        (rf'{KEY}: "D:\\notes\\caf\xE9"', r"D:\notes\café"),
        (rf'{KEY}: "/a\0"', "$projectDir/.serena"),
        (f"{KEY}:", "$projectDir/.serena"),
    ],
)
def test_the_setting_is_read_as_yaml(entry, location):
    assert serena.location_in(f"{entry}\n\n# Next.\nprojects: []\n") == location
