import os
import time

import pytest
from helpers import (
    TOKEN,
    call,
    lore,
    mirrors,
    new_repository,
    refusal,
    server,
    store_of,
    write,
    write_memory,
)
from mcp.types import ListRootsResult, Root

pytestmark = pytest.mark.anyio


async def pages(client, tool, **arguments):
    found = [await call(client, tool, **arguments)]
    while "next_offset" in found[-1]:
        found.append(await call(client, tool, offset=found[-1]["next_offset"], **arguments))
    return found


async def test_tools_are_flat_and_change_no_memory(repo):
    async with server() as client:
        tools = (await client.list_tools()).tools
        assert len(client.instructions.splitlines()[0]) <= 250
        assert "Unknown tool" in await refusal(client, "memory_write", name="a", body="b")
    assert {tool.name: sorted(tool.input_schema["properties"]) for tool in tools} == {
        "lore_brief": ["project_path"],
        "lore_check": ["offset", "project_path", "revisions"],
        "lore_get_memories": ["offset", "project_path"],
        "lore_search_memories": ["limit", "offset", "project_path", "query"],
        "lore_relevant_memories": ["about", "limit", "offset", "paths", "project_path"],
        "lore_set_cues": ["name", "paths", "rules", "scope", "tasks", "words"],
        "memory_list": ["offset", "project_path"],
        "memory_read": ["name", "offset", "project_path"],
    }
    assert [t.name for t in tools if not t.annotations.read_only_hint] == ["lore_set_cues"]
    assert not any(t.annotations.destructive_hint or "$defs" in t.input_schema for t in tools)


async def test_the_brief_is_the_commands_page_and_the_instructions_name_it(store):
    write_memory(store, "export", f"Next: ship it with {TOKEN}.")
    async with server() as client:
        assert "lore_brief" in client.instructions.splitlines()[0]
        (block,) = (await client.call_tool("lore_brief", {})).content
    assert "> Next: ship it with [lore masked" in block.text
    assert block.text == lore("brief").stdout


async def test_a_small_store_comes_whole_and_fresh(repo, store, tmp_path):
    write_memory(store, "a", "In src/a/b.py, see [[B_note]] and [[nothing]].")
    write_memory(store_of(new_repository(tmp_path / "other")), "theirs")
    (repo / "sub").mkdir()
    async with server(cwd=repo / "sub") as client:
        result = await call(client, "lore_get_memories", project_path=None, wait_for_previous=True)
        assert list(result) == ["project_path", "total", "memories"]
        assert result["project_path"] == str(repo)
        os.utime(write_memory(store, "b-note", "needle"), (0, time.time() - 3.5 * 86400))
        mirrors()[0].unlink()
        result = await call(client, "lore_search_memories", query="needle")
        assert (result["query"], result["memories"][0]["content"]) == ("needle", "needle")
        assert (await call(client, "memory_read", name="a"))["links"] == ["claude-code:b-note"]
        assert (await call(client, "memory_read", name="b-note"))["age_days"] == 3
        result = await call(client, "lore_relevant_memories", paths=["src/a/b.py"])
        assert [one["reason"] for one in result["memories"]] == ["mentions src/a/b.py"]
        assert result["used"] == ["paths"]
        result = await call(client, "lore_relevant_memories", about="needle")
        assert result["used"] == ["about"]
        result = await call(client, "memory_list", project_path=str(tmp_path / "other"))
        assert [one["description"] for one in result["memories"]] == ["About theirs"]
        write(store / "bad.md", b"\0\0")
        assert "bad.md" in (await call(client, "memory_list"))["warnings"][0]


async def test_a_large_store_comes_in_pages(store):
    body = 'deploy "项目"\n' * 100 + "end"
    for number in range(150):
        write_memory(
            store, f"n{number:03}", body, description="words " * (3000 if number == 7 else 9)
        )
    async with server() as client:
        for tool, arguments in (
            ("lore_get_memories", {}),
            ("memory_list", {}),
            ("lore_search_memories", {"query": "deploy", "limit": 100}),
        ):
            found = await pages(client, tool, **arguments)
            rows = [row for page in found for row in page["memories"]]
            assert {page["total"] for page in found} == {150}
            assert sorted(row["name"] for row in rows) == [f"n{n:03}" for n in range(150)]
            if tool != "memory_list":
                assert all(row.get("content") == body or row["content_omitted"] for row in rows)
        assert [row.get("content") for row in found[0]["memories"][:3]] == [body] * 3


async def test_every_page_holds_whole_memories_and_corrections_come_first(store):
    body = 'deploy "项目"\n' * 100 + "end"
    for number in range(20):
        write_memory(store, f"n{number:02}", body)
    write_memory(store, "wordy", body, description="words " * 3000)
    write_memory(store, "z-rule", body, kind="feedback")
    async with server() as client:
        found = await pages(client, "lore_get_memories")
        assert "past the end" in await refusal(client, "lore_get_memories", offset=22)
    rows = [row for page in found for row in page["memories"]]
    assert [row["name"] for row in rows] == ["z-rule", *(f"n{n:02}" for n in range(20)), "wordy"]
    assert all(row["content"] == body and "content_length" not in row for row in rows)
    assert rows[-1].keys() == rows[0].keys()
    assert len(found[0]["memories"]) > 2
    assert "next_offset" in found[0]["note"]


async def test_an_empty_store_is_an_empty_page(repo):
    async with server() as client:
        assert (await call(client, "lore_get_memories"))["memories"] == []


async def test_a_memory_larger_than_a_page_is_begun_and_memory_read_gives_the_rest(store):
    body = "".join(f'{number} "😀"\n' for number in range(3000)) + "end"
    write_memory(store, "a")
    write_memory(store, "long", body)
    write_memory(store, "z")
    async with server() as client:
        found = await pages(client, "lore_get_memories")
        assert [len(page["memories"]) for page in found] == [1, 1, 1]
        assert "memory_read" in found[1]["note"]
        (row,) = found[1]["memories"]
        assert row["content_length"] == len(body)
        content = row["content"]
        assert len(content) > 3000
        offset = row["content_next_offset"]
        while offset:
            rest = await call(client, "memory_read", name=row["id"], offset=offset)
            content += rest["content"]
            offset = rest.get("next_offset")
    assert content == body


async def test_long_paths_do_not_overfill_a_small_page(tmp_path):
    deep = new_repository(tmp_path.joinpath(*["d" * 200] * 4))
    lore("config", "set", "mcp.max_bytes", "2000", cwd=deep)
    lore("remember", "a", "Short.", "-d", "é" * 300, cwd=deep)
    lore("remember", "b", "Long. " * 999, "-d", "é" * 300, cwd=deep)
    async with server(cwd=deep) as client:
        found = await pages(client, "lore_get_memories", limit_bytes=2000)
    short, long = (page["memories"][0] for page in found)
    assert (short["content"], "content_length" in short) == ("Short.", False)
    assert long["content"].startswith("Long. Long.")


async def test_a_long_memory_comes_in_pages_of_the_set_size(store):
    lore("config", "set", "mcp.max_bytes", "2000")
    body = "".join(f'{number} "😀"\n' for number in range(1500)) + "end"
    write_memory(store, "long", body, description="é" * 5000)
    async with server() as client:
        found = await pages(client, "memory_read", name="long", limit_bytes=2000)
    assert "".join(page["content"] for page in found) == body


async def test_bad_arguments_are_tool_errors(store):
    write_memory(store, "auth-flow")
    async with server() as client:
        assert "empty" in await refusal(client, "lore_search_memories", query="")
        assert "limit" in await refusal(client, "lore_search_memories", query="a", limit=0)
        assert "does not exist" in await refusal(client, "memory_list", project_path="/no/where")
        assert "project_path" in await refusal(client, "memory_list", project="/tmp")
        assert "past the end" in await refusal(client, "memory_list", offset=9)
        assert "claude-code:auth-flow" in await refusal(client, "memory_read", name="auth-flw")
        assert (await call(client, "memory_list"))["total"] == 1


async def test_secrets_are_masked_unless_turned_off(store):
    write_memory(store, "keys", f"{'x ' * 60}deploy with {TOKEN}", description=f"deploy {TOKEN}")
    async with server() as client:
        for tool, arguments in (
            ("lore_get_memories", {}),
            ("memory_list", {}),
            ("memory_read", {"name": "keys"}),
            ("lore_search_memories", {"query": "deploy"}),
        ):
            result = str(await call(client, tool, **arguments))
            assert "[lore masked: GitHub token]" in result
            assert TOKEN[4:12] not in result
        lore("config", "set", "secrets.mask", "false")
        assert TOKEN in (await call(client, "memory_read", name="keys"))["content"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_roots_count_outside_a_repository(repo, store, home, tmp_path, mode):
    async def roots(_):
        return ListRootsResult(roots=[Root(uri=repo.as_uri())])

    other = new_repository(tmp_path / "other")
    for cwd, expected in ((home, repo), (other, other)):
        async with server(cwd=cwd, list_roots_callback=roots, mode=mode) as client:
            assert (await call(client, "memory_list"))["project_path"] == str(expected)


async def test_writing(store):
    path = store / "fact.md"
    async with server("--allow-write") as client:
        tool = (await client.list_tools()).tools[-1]
        assert (tool.name, tool.annotations.read_only_hint) == ("memory_write", False)
        assert tool.input_schema["required"] == ["name"]
        result = await call(client, "memory_write", name="fact", description="One", body=TOKEN)
        assert (result["action"], result["content"]) == ("created", "[lore masked: GitHub token]")
        # Models fill unused arguments with null, and none of these may delete.
        result = await call(client, "memory_write", name="fact", description="Two", body=None)
        assert "+description: Two" in result["diff"]
        await call(client, "memory_write", name="fact", type="user", body="", description=None)
        assert "nothing to save" in await refusal(client, "memory_write", name="fact")
        assert "nothing to save" in await refusal(client, "memory_write", name="fact", body=" ")
        slip = {"name": "fact", "content": "new", "body": None}
        assert "no argument content" in await refusal(client, "memory_write", **slip)
        assert "needs a description" in await refusal(client, "memory_write", name="b", type="user")
        masked = (await call(client, "memory_read", name="fact"))["content"]
        assert "real value" in await refusal(client, "memory_write", name="fact", body=masked)
        assert TOKEN in path.read_text()
        assert (await call(client, "memory_write", name="fact", body="x\n" * 20_000))["diff_cut"]
        for empty in (None, ""):
            await call(client, "memory_write", name="fact", body="Back.")
            result = await call(client, "memory_write", name="fact", body=empty, type=None)
            assert (result["action"], path.exists()) == ("deleted", False)
            assert "lore restore" in result["undo"]


async def test_secrets_in_file_names_are_masked_and_the_memories_still_usable(store):
    twin = TOKEN[:-1] + "x"
    paths = [
        write_memory(store, f"rotate-{token}", f"needle {token[-1]}") for token in (TOKEN, twin)
    ]
    write(store / f"bad-{TOKEN}.md", b"\0")
    async with server("--allow-write") as client:
        listed = await call(client, "lore_get_memories")
        assert "bad-[lore masked: GitHub token]" in listed["warnings"][0]
        results = [listed, await call(client, "lore_search_memories", query="rotate")]
        for row in listed["memories"]:
            results.append(await call(client, "memory_read", name=row["id"]))
            assert results[-1]["content"] == row["content"]
            results.append(await call(client, "memory_write", name=row["id"], body="New."))
            assert results[-1]["id"] == row["id"]
        results.append(await refusal(client, "memory_read", name="rotate"))
        assert (await call(client, "lore_search_memories", query=TOKEN[4:]))["total"] == 0
    context = lore("context")
    assert TOKEN[4:12] not in str(results) + context.stdout + context.stderr
    assert all("New." in path.read_text() for path in paths)


async def test_errors_are_masked(repo):
    write(repo / ".git/lore/config.toml", f'trusted = "{TOKEN}"')
    async with server() as client:
        assert "not '[lore masked: GitHub token]'" in await refusal(client, "memory_list")
