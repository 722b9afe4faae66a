import json

import pytest
from cue_helpers import imported, listed, row
from growth import assert_linear
from helpers import TOKEN, lore, write, write_memory

from lore_hooks.cues import rows
from lore_hooks.util import embedded_json

TWO = [json.loads(row("a", repo={"x": 1})), json.loads(row("b", words=["größe {"]))]
LINES = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in TWO)
FORMS = {
    "bom-crlf": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": LINES.encode("utf-16"),
    "array": json.dumps(TWO, indent=2),
    "wrapped": json.dumps({"cues": TWO}),
    "long-wrapper": json.dumps({"cues": TWO * 1000}),
    "chatter": f'Sure {{ "here\n```json\n{LINES}```\nDone }}.',
    "colour": LINES.replace(": ", ": \x1b[32m"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(told, store, tmp_path, form):
    write_memory(store, "a")
    write_memory(store, "b")
    done = lore("cues", "import", write(tmp_path / "cues", FORMS[form]))
    assert [one["words"] for one in listed().values()] == [["needle"], ["größe {"]]
    assert not done.stderr or form == "chatter"


def test_bad_rows_are_skipped_with_a_warning(told, store):
    write_memory(store, "a")
    write(store / "MEMORY.md", "A fact of its own.\n")
    bad = ['{"name": "a", \n', row(TOKEN), row("MEMORY"), row("a", scope="x"), row("a", paths=3)]
    bad += ['{"name": "a"}\n', row(None)]
    done = imported(row("a", words=["good"]) + "".join(bad))
    assert [line.split(": ")[2] for line in done.stderr.splitlines()] == [
        f"line {number}" for number in range(2, 9)
    ]
    assert TOKEN not in done.stderr
    assert [one["words"] for one in listed().values()] == [["good"]]
    assert listed("--missing") == {}
    assert "and 80 more" in imported(row("unknown") * 100).stderr
    assert "no JSON row" in imported("hello").stderr


def test_a_file_stem_wins_over_a_name(store):
    write_memory(store, "auth_flow")
    for stem, name in [("b", "auth_flow"), ("c", "Twin"), ("d", "Twin"), ("e", "API URL")]:
        write(store / f"{stem}.md", f"---\nname: {name}\n---\nText.\n")
    assert "matches 2" in imported(row("auth_flow") + row("Twin") + row("api-url")).stderr
    assert set(listed()) == {"auth_flow", "e"}


def test_the_listing_imports_again_as_it_was(store):
    for name in "abc":
        write_memory(store, name)
    imported(row("a") + row("b"))
    write_memory(store, "b", "Changed.")
    before = listed()
    assert [one["status"] for one in before.values()] == ["current", "outdated"]
    assert "claude-code:b [specific] (outdated)" in lore("cues").stdout
    assert not imported(json.dumps([*before.values(), *listed("--missing").values()])).stderr
    assert listed() == before
    assert list(listed("--missing")) == ["b", "c"]


BAD = [3, "", "x" * 201, "a\x1b[2Jb", "two\nlines", "ab\ud800", TOKEN, "[lore masked: key]"]
WIDE = ["*", "**/*", "*.*", "/", ".", "*e*", "[a-z]*", "{*,src}"]


@pytest.mark.parametrize(
    ("field", "dropped", "kept"),
    [
        ("paths", WIDE, ["*.c", "*.[ch]", "{a,b}/*", "src"]),
        ("words", ["e", " e ", "é", "if", "()", "The"], ["—", "S3", "lto = ", "약관", ".*+"]),
        ("tasks", [], ["Add a page"]),
    ],
)
def test_what_is_never_stored(field, dropped, kept):
    warnings = []
    assert rows.clean_items(field, BAD + dropped + kept, warnings.append) == kept
    assert len(warnings) == len(BAD + dropped)
    assert TOKEN not in str(warnings)


def test_the_number_is_bounded():
    warnings = []
    assert len(rows.clean_items("words", [f"word{n}" for n in range(99)], warnings.append)) == 8
    assert warnings == ["only the first 8 words are kept"]


@pytest.mark.parametrize("unit", ["{", '{"', '{"a":', '{"a":[', "{ ", '{"name":"a"}\n', "\x1b["])
def test_finding_rows_is_linear(unit):
    assert_linear(
        lambda content: list(rows.find_rows(content, lambda _: None)), "", unit, size=16_000
    )


def test_no_attempt_reads_further_than_a_row_may_be_long():
    warnings = []
    content = row("a", extra="x" * embedded_json.MAX_LENGTH) + row("b")
    assert [found.values["name"] for found in rows.find_rows(content, warnings.append)] == ["b"]
    assert "too long" in warnings[0]
