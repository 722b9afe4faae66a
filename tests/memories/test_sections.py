import pytest
from helpers import TOKEN, lore, lore_json, names, stage, write, write_memory

from lore_hooks.memories import sections

INDEX = """\
# Notes

- [Ports](ports.md) — which ports are used

## Auth
- Never retry twice in src/a.py: it locks the account.
- [Login](login.md) — the flow

## Build
- Use pnpm.
"""


def split(content):
    return [tuple(one) for one in sections.split(content)]


def test_only_sections_with_facts_count_and_they_lose_their_pointers():
    assert split(INDEX) == [
        ("auth", "- Never retry twice in src/a.py: it locks the account."),
        ("build", "- Use pnpm."),
    ]


def test_headings_of_every_kind_give_unique_anchors():
    content = f"One.\n\nÜber / uns\n---\nTwo.\n# ★\nThree.\n# Key {TOKEN}\nFour.\n"
    assert split(content) == [
        ("top", "One."),
        ("über-uns", "Two."),
        ("top--2", "Three."),
        ("key-masked", "Four."),
    ]


def test_a_comment_in_a_code_block_is_no_heading():
    assert split("# Run\n```sh\n# first\nmake\n```") == [("run", "```sh\n# first\nmake\n```")]


def test_sections_past_the_limit_are_joined_and_none_is_lost():
    found = split("".join(f"# h{number}\nFact {number}.\n" for number in range(500)))
    assert len(found) == sections.MAX_SECTIONS
    assert "Fact 499." in found[-1][1]


def test_search_show_and_reminders_return_a_section(repo, store):
    write(store / "MEMORY.md", INDEX)
    (hit,) = lore_json("search", "locked account")
    assert (hit["id"], hit["memory_type"]) == ("claude-code:MEMORY#auth", "index")
    assert lore_json("show", "MEMORY#build")["content"] == "- Use pnpm."
    stage(repo, {"src/a.py": "retry()\n"})
    assert names("relevant") == ["MEMORY#auth"]
    lore("mute", "MEMORY#auth")
    assert names("relevant") == []


@pytest.mark.parametrize("command", [["memories"], ["memories", "--all"]])
def test_the_list_has_the_index_once_and_whole(store, command):
    write(store / "MEMORY.md", INDEX)
    (record,) = lore_json(*command)
    assert (record["id"], record["content"]) == ("claude-code:MEMORY", INDEX.strip())


def test_a_section_goes_when_its_facts_do(store):
    write_memory(store, "other")
    write(store / "MEMORY.md", INDEX)
    assert names("search", "pnpm") == ["MEMORY#build"]
    write(store / "MEMORY.md", INDEX.partition("## Build")[0])
    assert names("search", "pnpm") == []


@pytest.mark.parametrize("command", [["forget", "MEMORY#auth"], ["remember", "MEMORY#auth", "x"]])
def test_a_section_is_not_a_file_to_write(store, command):
    write(store / "MEMORY.md", INDEX)
    assert f"edit {store}/MEMORY.md" in lore(*command, status=1).stderr
