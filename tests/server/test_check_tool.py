import pytest
from helpers import TOKEN, call, commit, git, lore, refusal, server, stage, write, write_memory
from rule_helpers import write_rules

from lore_hooks.checks import versions
from lore_hooks.project import open_project

pytestmark = pytest.mark.anyio


async def test_it_covers_all_uncommitted_work_or_a_range(repo, store):
    write_rules(store, "dialogs", {"adds": "alert("}, {"message": "change"})
    write_memory(store, "money", f"Never keep a price in a float. {TOKEN}")
    write_memory(store, "muted", "A price.")
    lore("mute", "muted")
    commit(repo, {"a.js": "", "old.js": "alert(0)\n", ".gitignore": "built.js\n"})
    async with server() as client:
        assert "empty" in (await call(client, "lore_check"))["instruction"]
        stage(repo, {"staged.js": "alert(1)\n", "undone.js": "alert(9)\n"})
        write(repo / "undone.js", "")
        write(repo / "a.js", "\nalert(2)\n")
        write(repo / "new/b.js", f"price = float(x)\nalert('{TOKEN}')\n")
        write(repo / "built.js", "alert(4)\n")
        (repo / "old.js").rename(repo / "moved.js")
        git("init", "inner")
        result = await call(client, "lore_check", revisions=None)
        places = [one["place"] for one in result["findings"]]
        assert places == ["a.js:2", "new/b.js:2", "staged.js:1"]
        memories = {one["name"]: one for one in result["memories"]}
        assert memories["money"]["content"].startswith("Never keep a price")
        assert not {"muted", "warnings"} & {*memories, *result}
        assert TOKEN not in str(result)
        assert "judge your change" in result["instruction"]
        result = await call(client, "lore_check", revisions="HEAD")
        assert [one["evidence"] for one in result["findings"]] == ["alert(0)", "change"]
        assert "cannot be read" in await refusal(client, "lore_check", revisions="nowhere")


@pytest.mark.parametrize("limit", [2000, 10_000])
async def test_a_large_result_fits_and_says_what_is_left_out(repo, store, limit):
    lore("config", "set", "mcp.max_bytes", str(limit))
    write_rules(store, "dialogs", {"adds": "alert("})
    for number in range(15):
        write_memory(store, f"price{number}", "The price. " * 300, description="é" * 150)
        write_rules(store, f"{'invalid' * 15}{number}", {"unknown": "x"})
    write(repo / "a.js", "".join(f"alert(price, {number})\n" for number in range(200)))
    async with server() as client:
        pages = [await call(client, "lore_check", limit)]
        while "next_offset" in pages[-1]:
            pages.append(await call(client, "lore_check", limit, offset=pages[-1]["next_offset"]))
    assert pages[0]["findings"]
    assert len(pages[0]["findings"]) + pages[0]["findings_omitted"] == 200
    memories = [one for page in pages for one in page["memories"]]
    assert len({one["id"] for one in memories}) == pages[0]["total"] == 12
    assert all(
        one["updated_at"] and ("content" in one) != ("content_omitted" in one) for one in memories
    )


def test_untracked_files_past_the_limit_are_reported(repo, monkeypatch):
    monkeypatch.setattr(versions, "MAX_UNTRACKED_FILES", 1)
    write(repo / "a", "1")
    write(repo / "b", "2")
    (read,), (gap,) = versions.untracked(open_project().layout)
    assert (read.path, "1 untracked file could not be read, such as b" in gap) == ("a", True)


async def test_findings_give_way_on_a_page_that_is_full_without_them(repo, store):
    lore("config", "set", "mcp.max_bytes", "2000")
    long = "price " * 40
    write(store / f"{'p' * 200}.md", f"---\nname: {long}\ndescription: {long}\ntype: {long}\n---\n")
    for number in range(6):
        write_rules(store, f"{'invalid' * 15}{number}", {"unknown": "x"}, {"adds": "alert("})
    write(repo / "a.js", "alert(price)\n" * 20)
    async with server() as client:
        result = await call(client, "lore_check", 2000)
    assert (result["findings"], result["findings_omitted"]) == ([], 120)
