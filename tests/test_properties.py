import json
import os
import shutil
from contextlib import suppress

import yaml
from helpers import write, write_memory
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lore_hooks import masking, recall
from lore_hooks.installers import jsonc
from lore_hooks.memories import parser, pointers, scanner
from lore_hooks.project import open_project
from lore_hooks.util import encoding
from lore_hooks.writer import compose

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
PIECES = ["---\n", "name:", "metadata:", "description: ", "\n", "  ", *"\"'[]{}|>#:\\&*!-", "a"]
tricky = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@seeded
@given(st.binary() | tricky.map(lambda text: f"---\nname: {text}\n---\n".encode()))
def test_the_parser_accepts_any_bytes(data):
    try:
        found = parser.parse("stem", encoding.decode(data))
    except ValueError as error:
        assert str(error).startswith("binary, not text")
    else:
        assert found.name
        assert f"{found.name}{found.description}{found.content}".encode()


@seeded
@given(tricky.map(str.strip).filter(bool), tricky.filter(lambda text: not {*"\r\0\x1a"} & {*text}))
def test_what_is_written_reads_back_the_same(value, body):
    data = compose.memory_file(b"", value, value, "user", parser.trim(body))
    found = parser.parse("stem", encoding.decode(data))
    assert found[:4] == (value, value, "user", parser.trim(body))
    assert yaml.safe_load(data.split(b"\n---\n")[0])["description"] == value


@seeded
@given(tricky | st.text())
def test_any_query_is_safe(store, query):
    if not store.exists():
        write_memory(store, "a", "a name 项目")
    hits, total, _ = recall.search(open_project(), query, 10)
    assert len(hits) == total <= 1


edits = st.tuples(st.sampled_from(["write", "delete", "move"]), *[st.sampled_from("abc")] * 2)


@settings(seeded, max_examples=25)
@given(st.lists(edits, max_size=10))
def test_the_mirror_equals_a_fresh_scan(store, series):
    shutil.rmtree(store, ignore_errors=True)
    for action, name, other in series:
        with suppress(FileNotFoundError):
            if action == "write":
                write(store / f"{name}.md", f"word{other}")
            elif action == "delete":
                os.unlink(store / f"{name}.md")
            else:
                os.replace(store / f"{name}.md", store / f"{other}.md")
        files = {path.stem: path.read_text() for path in store.glob("*.md")}
        assert {one.name: one.content for one in recall.memories(open_project())} == files
        hits = recall.search(open_project(), f'"word{other}"', scanner.MAX_FILES).hits
        assert {hit.memory.name for hit in hits} == {n for n in files if files[n][-1] == other}


values = st.recursive(
    st.integers() | tricky, lambda v: st.lists(v) | st.dictionaries(tricky, v), max_leaves=5
)


@seeded
@given(st.dictionaries(tricky, values, min_size=1), st.sampled_from([None, 0, 2, "\t"]))
def test_a_json_edit_can_be_taken_back(document, indent):
    before = json.dumps(document, indent=indent)
    after = jsonc.put(before, ["lore's", "list", 0], {"a": 1})
    assert json.loads(after) == document | {"lore's": {"list": [{"a": 1}]}}
    assert jsonc.remove(after, ["lore's", "list", 0]) == before


def test_long_runs_of_one_thing_are_no_trap():
    """Each of these takes minutes if a pattern backtracks over it."""
    for piece in (
        " ",
        "[",
        "[a](",
        "- [",
        "(",
        "sk-",
        "eyJ",
        "://a:",
        "<!--\n",
        "#",
        "`",
        "a.",
        "*",
    ):
        source = "- " + piece * (200_000 // len(piece))
        assert masking.mask(source) == source
        assert pointers.find_pointers(source.split("\n")) == []
        assert parser.parse("stem", f"---\nname: a\ndescription: '{source}\n---\n{source}").name
        assert parser.parse("stem", f"# {source}\n{source}").name
