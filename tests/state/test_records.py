"""The state folder's records, after a person has edited them."""

import json
import time

import pytest
from helpers import write

from lore_hooks.state import (
    cues,
    footprint,
    last_sync,
    marks,
    projects,
    reminder_log,
    settings,
    storage,
)
from lore_hooks.util.errors import LoreError

ID = "0123456789abcdef"
CUES = {"scope": "general", "paths": [], "words": ["a"], "tasks": [], "digest": "d"}


def save(name, entries):
    write(storage.path_for(ID, name), json.dumps({"version": 1, "notes": entries}))


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_encoding_makes_no_difference(codec):
    muted = '{\r\n "version": 1,\r\n "notes": {"café": {}}\r\n}'
    write(storage.path_for(ID, "mutes"), muted.encode(codec))
    assert marks.muted_ids(ID) == {"café"}
    listed = f'[projects.{ID}]\r\nroot = "/café"\r\n'
    for ending in ("", "junk ["):
        write(projects.list_file(), (listed + ending).encode(codec))
        assert projects.known_projects() == [(ID, "/café")]
    write(projects.list_file(), f"# Mine.\r\n{listed}".encode(codec))
    projects.add_to_list(projects.KnownProject("a" * 16, "/a"))
    assert projects.known_projects() == [(ID, "/café"), ("a" * 16, "/a")]
    assert not list(projects.list_file().parent.glob("*.damaged-*"))


def test_a_list_of_projects_in_windows_1252_loses_no_project():
    write(projects.list_file(), f'[projects.{ID}]\r\nroot = "/café"\r\n'.encode("cp1252"))
    assert projects.known_projects() == [(ID, "/café")]
    projects.add_to_list(projects.KnownProject("a" * 16, "/a"))
    assert projects.known_projects() == [(ID, "/café"), ("a" * 16, "/a")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{\n// Mine.\n}", "line 2"), ('{"version": "1"}', '"version" must be a whole number')],
)
def test_the_warning_about_a_damaged_record_names_the_cause(content, cause):
    write(storage.path_for(ID, "mutes"), content)
    assert cause in marks.mutes_problem(ID)


@pytest.mark.parametrize("slip", [{"scope": "General"}, {"words": "a"}, {"digest": None}])
def test_a_faulty_entry_of_cues_is_named(slip):
    save("cues", {"a": CUES, "b": CUES | slip})
    assert list(cues.read(ID)) == ["a"]
    (key,) = slip
    assert f"left out 'b' in {cues.path_for(ID)}: {key} must be" in cues.problem(ID)


@pytest.mark.parametrize(
    "slip",
    [
        {"behind": {"a.md": ["ab"]}},
        {"behind": {"a.md": [1, 2]}},
        {"behind": {"a.md": ["ab", "2"]}},
        {"commit": 1},
        {"name": 1},
        {"time": float("-inf")},
    ],
)
def test_a_faulty_last_sync_counts_as_none(slip):
    last = last_sync.LastSync("u", "f", "s", None, "ab", {"a.md": ["cd", 1], "b.md": None}, 1.0)
    save("sync", {"last": last._asdict()})
    assert last_sync.read(ID) == last
    save("sync", {"last": last._asdict() | slip})
    assert last_sync.read(ID) is None


def test_a_number_that_is_no_time():
    now = int(time.time())
    save("reminders", {"a": [[moment, *"abcde"] for moment in (now, 1e300)]})
    assert [one.time for one in reminder_log.read(ID)] == [now]
    save("cues", {"a": CUES, "b": CUES | {"gone_since": 10**400}})
    cues.track_deletions(ID, ["a"], [])
    assert cues.read(ID) == {}


def test_a_path_with_a_nul_is_not_used():
    write(projects.list_file(), f'[projects.{ID}]\nroot = "/a\\u0000"')
    assert projects.known_projects() == []
    write(footprint._path(), json.dumps({"folders": ["/a\0"], "edited": {}}))
    assert footprint.read().folders == set()
    write(settings.user_file(), 'claude.config_dir = "/a\\u0000"')
    with pytest.raises(LoreError, match="must be an absolute path"):
        settings.load(None)


def test_links_are_read_with_the_settings(tmp_path):
    own = settings.repository_file(str(tmp_path))
    write(settings.user_file(), 'links.team.folder = "/global"')
    write(own, 'links.team.folder = "own"')
    loaded = settings.load(str(tmp_path))
    own.unlink()
    settings.user_file().unlink()
    assert [(link.label, link.path) for link in loaded.links()] == [
        ("team", "own"),
        ("team-global", "/global"),
    ]
    assert [link.label for link in loaded.global_links()] == ["team"]


def test_a_faulty_link_is_reported_only_when_links_are_used():
    write(settings.user_file(), "links = 1\ntrusted = true")
    loaded = settings.load(None)
    assert loaded.trusted
    with pytest.raises(LoreError, match="links must be a table"):
        loaded.links()
