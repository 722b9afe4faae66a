"""Whatever reads outside text answers, or refuses in the way that it says. The inputs are seeded.

FUZZ_EXAMPLES=20000 makes a longer run.
"""

import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lore_hooks.agents import kilo, serena
from lore_hooks.cli import markdown
from lore_hooks.cues import rows
from lore_hooks.doctor import note_fixes
from lore_hooks.git import remotes
from lore_hooks.hooks.agent import patches, prompts, tools, words
from lore_hooks.memories import note_paths, parser
from lore_hooks.search import globs, query
from lore_hooks.sync import indexes, layout, lines, merging
from lore_hooks.util import text, when, wrapping
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import compose

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
PIECES = [
    *["---\n", "name: ", "metadata:", "paths: ", "originSessionId: ", "\n", "\r\n", "  ", "- "],
    *["[a](a.md)", "[[a]]", "```", "## ", " :: ", "**", "*** Add File: ", '{"name": ', "://"],
    *["2026-01-01", "T10:00", "3 days", "99999999999", "cd ", "&&", "a.md", "\ufeff", "项", "😀"],
    *"\"'[]{}()<>|#:\\&*!?,@/.~`$_+-a\t\0",
]
tricky = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)
notes = st.one_of(tricky, st.tuples(tricky, tricky).map("---\nname: a\n{0[0]}\n---\n{0[1]}".format))

# Each gives a value of this type, or raises one of the errors after it.
READERS = {
    "kilo": (lambda source: kilo.parse("project", source) or (), tuple),
    "serena": (serena.location_in, str),
    "markdown": (lambda source: list(markdown.lines(source, 2)), list),
    "cue rows": (lambda source: list(rows.find(source, str)), list),
    "patch": (patches.edits, list),
    "prompt": (lambda source: prompts.terms_of(prompts.said(source)), list),
    "prose paths": (lambda source: words.paths_in_prose(source, "/nowhere"), list),
    "command": (lambda source: tools.touched("shell", {"command": source}, "/nowhere"), tuple),
    "paths": (lambda source: note_paths.read(source.split("\n")), tuple),
    "glob": (lambda source: globs.matching(source, ["a/b.md", source]), list),
    "query": (query.parse, tuple),
    "remote": (lambda source: remotes.address(source) or "", str),
    "note name": (layout.is_note_name, bool),
    "remote json": (lambda source: layout.from_json(source.encode(), "x"), dict, LoreError),
    "time": (when.start, int | float, LoreError),
    "frontmatter fix": (
        lambda source: note_fixes.with_readable_frontmatter(source.encode()),
        bytes,
    ),
}


@pytest.mark.parametrize("name", READERS)
@seeded
@given(source=notes)
def test_a_reader_answers_or_refuses(name, source):
    read, kind, *errors = READERS[name]
    with suppress(*errors):
        assert isinstance(read(source), kind)


@seeded
@given(tricky, st.integers(10, 40))
def test_wrapping_loses_no_letter(source, columns):
    line = text.one_line(source)
    assert "".join(wrapping.wrap(line, columns, 2)).replace(" ", "") == line.replace(" ", "")


@seeded
@given(tricky)
def test_a_shared_note_keeps_its_body_and_loses_its_session(body):
    head = "---\nname: a\nmetadata:\n  originSessionId: abc\n---\n"
    source = head + "".join(filter(str.isprintable, body))
    before = parser.parse("a", source)
    after = parser.parse("a", compose.without_session(source.encode()).decode())
    assert after == before._replace(origin=None)


line_lists = st.lists(st.sampled_from(["", "a", "b", "- [a](a.md)", "- [a](a.md) x", "  c", "---"]))


@seeded
@given(line_lists, line_lists, line_lists)
def test_a_merge_keeps_every_new_line(base, ours, theirs):
    new = {*ours, *theirs} - {*base}
    assert new <= set(indexes.merge(base, ours, theirs, {}))
    merged = lines.merge(
        *("".join(f"{x}\n" for x in side).encode() for side in (base, ours, theirs))
    )
    assert merged is None or new <= set(merged.decode().split("\n"))


stores = st.dictionaries(
    st.sampled_from(["a.md", "MEMORY.md"]), notes.map(lambda one: one.replace("\0", "").encode())
)


@seeded
@given(stores, stores, stores)
def test_any_stores_merge_and_a_first_sync_deletes_no_note(base, ours, theirs):
    assert merging.stores(base, ours, base, []).files == ours
    assert (ours | theirs).keys() - {"MEMORY.md"} <= merging.stores(
        {}, ours, theirs, []
    ).files.keys()
    assert set(merging.stores(base, ours, theirs, []).copies) <= {"a.md"}
