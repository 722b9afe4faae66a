"""Rules go along when a memory is shared, and stay when it is rewritten."""

import json

import pytest
import yaml
from cue_helpers import imported, row
from helpers import call, lore, lore_json, names, server, stage, write

from lore_hooks.checks import in_force
from lore_hooks.memories import rules
from lore_hooks.project import open_project

OWN = {"command": "git push --force"}
CUED = [
    {"adds": ["alert(", 'x: &String, "#\\é'], "in": ["*.js", "!*.test.js"], "unless": "no"},
    {"message": "Co-Authored-By: Claude"},
]
HEADS = {
    "top": "rules:\n  - command: git push --force\nmetadata:\n  type: feedback",
    "unindented": "metadata:\n  type: feedback\nrules:\n- command: git push --force",
    "inner": "metadata:\n  rules:\n    - command: git push --force\n  originSessionId: abc",
    "flow": "metadata: {type: feedback, rules: [{command: git push --force}]}",
}


@pytest.fixture
def team(repo, told):
    (repo / "team").mkdir()
    lore("link", "team")
    return repo / "team"


def memory(store, head):
    return write(store / "a.md", f"---\nname: a\ndescription: Mind this: no\n{head}\n---\nText.\n")


def filler(count):
    return "\n".join(f"key{number}: x" for number in range(count))


def shared_rules(team):
    head = (team / "a.md").read_text().split("---\n")[1]
    assert head.count("\n") <= 28
    return rules.parse(yaml.safe_load(head)["rules"], pytest.fail)


@pytest.mark.parametrize("head", HEADS)
def test_sharing_adds_the_rules_of_the_cues(repo, store, team, head):
    before = memory(store, HEADS[head]).read_bytes()
    imported(row("a", rules=CUED))
    lore("share", "a", "--to", "team")
    expected = rules.parse([OWN, *CUED], pytest.fail)
    assert shared_rules(team) == expected
    assert in_force.of_memory(open_project(memories="team"), "linked@team:a") == expected
    assert "already" in lore("share", "a", "--to", "team").stdout
    assert ((store / "a.md").read_bytes(), names()) == (before, ["a"])
    stage(repo, {"a.js": "alert(1)\n"})
    assert [one["path"] for one in lore_json("check", "--memories", "team")] == ["a.js"]


def test_rules_that_the_file_has_are_left_as_written(store, team):
    path = memory(store, HEADS["top"])
    imported(row("a", rules=[OWN]))
    lore("share", "a", "--to", "team")
    assert (team / "a.md").read_bytes() == path.read_bytes()


def test_a_file_without_frontmatter_gets_them_too(store, team):
    write(store / "a.md", "No dialogs.\n")
    imported(row("a", rules=CUED))
    lore("share", "a", "--to", "team")
    assert shared_rules(team) == rules.parse(CUED, pytest.fail)


@pytest.mark.parametrize("lines", [23, 24, 25])
def test_they_take_one_line_where_room_is_short(store, team, lines):
    memory(store, filler(lines))
    imported(row("a", rules=CUED))
    lore("share", "a", "--to", "team")
    assert shared_rules(team) == rules.parse(CUED, pytest.fail)


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        (filler(26), "30 lines"),
        (f"rules: {json.dumps([{'adds': f'word{n}'} for n in range(7)])}", "at most 8"),
    ],
    ids=["lines", "rules"],
)
def test_rules_that_do_not_fit_are_not_dropped(store, team, head, reason):
    memory(store, head)
    imported(row("a", rules=CUED))
    assert reason in lore("share", "a", "--to", "team", status=1).stderr
    assert not (team / "a.md").exists()


@pytest.mark.anyio
@pytest.mark.parametrize("head", HEADS)
async def test_rewriting_a_memory_keeps_them(store, head):
    path = memory(store, HEADS[head])
    lore("remember", "a", "--description", "New", "--type", "user", "--path", "*.js")
    async with server("--allow-write") as client:
        await call(client, "memory_write", name="a", description="Newer", body="Other.")
    lore("edit", "a", env={"EDITOR": "perl -pi -e 's/Other/Edited/'"})
    assert all(word in path.read_text() for word in ("Newer", "*.js", "Edited."))
    assert in_force.of_memory(open_project(), "claude-code:a") == rules.parse([OWN], pytest.fail)
