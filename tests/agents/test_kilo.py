import hashlib
import json
from functools import partial

import growth
import pytest
from agents.sample_stores import ids
from helpers import git, lore_json, write

from lore_hooks.agents import kilo
from lore_hooks.project import open_project

FACTS = "# Project Memory\n\n## Facts\n- db :: Port 5544\n- cast :: Write a :: b\n\n## Decisions"


def kilo_store(data, root):
    digest = hashlib.sha1(bytes(root)).hexdigest()[:12]
    folder = data / f"kilo/memory/{root.name}-{digest}"
    write(folder / "manifest.json", json.dumps({"canonical": str(root)}))
    write(folder / "project.md", FACTS)
    write(folder / "corrections.md", "# Corrective Memory\n\n## Corrections\n")
    write(folder / "sessions/one.md", "A digest.")
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_with_facts_is_a_memory(encoding, repo, home):
    folder = kilo_store(home / ".local/share", repo)
    (folder / "project.md").write_bytes(FACTS.replace("\n", "\r\n").encode(encoding))
    (one,) = lore_json("memories")
    assert (one["id"], one["name"], one["content"]) == ("kilo:project", "Project Memory", FACTS)
    assert one["description"] == "Port 5544; Write a :: b"


def test_only_this_repositorys_store_is_read(repo, home, tmp_path):
    env = {"XDG_DATA_HOME": home}
    kilo_store(home, tmp_path / "other/widget")
    assert ids(env=env) == []
    kilo_store(home, repo)
    git("worktree", "add", tmp_path / "tree")
    assert ids(env=env, cwd=tmp_path / "tree") == ["kilo:project"]


@pytest.mark.parametrize("manifest", ["{", "[]", '{"canonical": 1}', '{"canonical": "a"}'])
def test_all_stores(manifest, repo, home):
    folder = kilo_store(home / ".local/share", repo)
    assert kilo.AGENT.all_stores(open_project()) == [(folder, str(repo))]
    write(folder / "manifest.json", manifest)
    assert kilo.AGENT.all_stores(open_project()) == [(folder, None)]


def test_a_pasted_line_with_other_spaces():
    assert kilo.parse("project", "-\xa0db\xa0::\tPort 5544").description == "Port 5544"


def test_a_secret_is_masked_before_it_is_cut():
    token = "ghp_" + "aB3dE6gH9" * 4
    assert "aB3dE" not in kilo.parse("project", f"- k :: {'a ' * 70}{token}").description


def test_it_is_parsed_in_linear_time():
    for opening, unit in growth.near_matches(["- ", " :: ", "#", "\n", " ", "a"], 12):
        growth.assert_linear(partial(kilo.parse, "project"), opening, unit)
