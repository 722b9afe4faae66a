"""The tool `lore_set_cues`."""

import pytest
from cue_helpers import listed
from helpers import TOKEN, call, lore, refusal, server, snapshot, stage, write, write_memory

pytestmark = pytest.mark.anyio


async def test_it_replaces_the_cues_says_what_it_dropped_and_leaves_the_store(store):
    write_memory(store, "a")
    before = snapshot(store)
    async with server() as client:
        await call(client, "lore_set_cues", name="a", scope="record", tasks=["Ship it"])
        given = {"paths": ["./src/a*", "*"], "words": ["needle", TOKEN], "tasks": None}
        assert await call(client, "lore_set_cues", name="a", **given) == {
            "action": "saved",
            "id": "claude-code:a",
            "kept": {"paths": 1, "words": 1, "tasks": 0},
            "warnings": [
                'dropped from paths: "*" would match nearly every file',
                "dropped from words: an item that holds a secret, or the mask of one",
            ],
        }
    cues = listed()["a"]
    assert (cues["scope"], cues["status"]) == ("specific", "current")
    assert (cues["paths"], cues["words"], cues["tasks"]) == (["src/a*"], ["needle"], [])
    assert snapshot(store) == before


async def test_a_bad_call_is_refused_and_keeps_the_cues(store):
    write_memory(store, "a")
    write(store / "MEMORY.md", "# Facts\n\nThe staging database listens on port 5433.\n")
    async with server() as client:
        await call(client, "lore_set_cues", name="a", words=["needle"])
        for arguments, reason in [
            ({"name": "b", "words": ["other"]}, "no memory is named"),
            ({"name": "MEMORY", "words": ["other"]}, "takes no cues"),
            ({"name": "a"}, "no scope, paths, words, tasks or rules"),
            ({"name": "a", "scope": "wide"}, "scope is not one of"),
            ({"name": "a", "words": ["e"]}, "nearly every change"),
            ({"name": "a", "words": ["other"], "files": ["a.py"]}, "no argument files"),
        ]:
            assert reason in await refusal(client, "lore_set_cues", **arguments)
    assert {name: one["words"] for name, one in listed().items()} == {"a": ["needle"]}


async def test_a_masked_id_works_and_many_warnings_fit(store):
    write_memory(store, TOKEN)
    lore("config", "set", "mcp.max_bytes", "2000")
    wide = ["*" * length for length in range(100, 200)]
    async with server() as client:
        (memory,) = (await call(client, "memory_list"))["memories"]
        given = {"name": memory["id"], "paths": wide, "words": ["needle"]}
        result = await call(client, "lore_set_cues", limit_bytes=2000, **given)
    assert result["id"] == memory["id"]
    assert len(result["warnings"]) + result["warnings_omitted"] == 100
    assert listed()[TOKEN]["words"] == ["needle"]


async def test_rules_are_validated_checked_and_exported(repo, store):
    write_memory(store, "a")
    async with server() as client:
        answer = await call(client, "lore_set_cues", name="a", rules=[{"adds": "alert("}, {"x": 1}])
    assert (answer["kept"]["rules"], "rule 2 was ignored" in answer["warnings"][0]) == (1, True)
    lore("cues", "import", "-", stdin=lore("cues", "--format", "json").stdout)
    assert 'rule: {"adds":["alert("]}' in lore("cues").stdout
    stage(repo, {"a.js": "alert(1)"})
    assert "a.js:1" in lore("check").stdout
