"""Whatever meets outside text takes time in proportion to it, on near-matches too."""

from collections import Counter

import pytest
from growth import assert_linear, near_matches

from lore_hooks.checks import excerpts, patterns
from lore_hooks.hooks.git import message
from lore_hooks.memories import index_edits, memory, parser, pointers, sections, status
from lore_hooks.memories.memory import Memory
from lore_hooks.search import query, snippets, terms
from lore_hooks.util import diffs, embedded_json, encoding, text
from lore_hooks.writer import compose

MARKDOWN = [
    *["[", "]", "[[", "]]", "(", ")", "[a](", "[a](a.md)", "[[a]]", ".md", "a.md", "<", "\\"],
    *["- ", "* ", "1. ", "|", "#", "# ", "**", "_", "`", "```", "<!--", "-->", "---", "==="],
    *[" ", "\n", "\n ", "\r", "a", "A", ". ", ":", " — ", " · ", "%", "word "],
]
LABELS = ["Next:", "# Status\n", "not yet ", "- [ ] ", "open", "superseded", "2026-01-01"]
YAML = [*"\"'[]{}|>#:\\&*!-?, a", "\n", "\n  ", "name: ", "metadata:", ": ", " #", "---\n"]
WORDS = [*'aA1_-./\\ \n"+#é项😀क', "\u0301", "\u0316", "\u0e38", "\u0e48", "file", "c++", "ing"]


def one(content):
    return Memory("a:b", "", "", "b", None, None, content, "", 0, None, "")


def lines(source):
    return source.split("\n")


def head(source):
    return f"---\ndescription: {source}\n---\nBody"


def terms_of(source):
    chunks = Counter(terms.chunks(source))
    return terms.count_words(chunks), terms.identifiers(chunks), terms.paths(source)


PARSERS = {
    "decoding": (lambda source: encoding.decode(source.encode()), MARKDOWN),
    "lines": (encoding.split_lines, MARKDOWN),
    "prose": (lambda source: parser.parse("stem", source), MARKDOWN),
    "index": (lambda source: parser.parse("MEMORY", source), MARKDOWN),
    "wordings": (lambda source: pointers.wordings(lines(source)), MARKDOWN),
    "sections": (sections.split, MARKDOWN),
    "status": (lambda source: status.passage(source, 500), [*MARKDOWN, *LABELS]),
    "superseded": (lambda source: parser.parse("stem", source), [*MARKDOWN, *LABELS]),
    "limit": (lambda source: pointers.loaded_lines(lines(source)), MARKDOWN),
    "links": (lambda source: memory.references(one(source), [one("")]), MARKDOWN),
    "names": (lambda source: memory.matching([one("")], source), MARKDOWN),
    "forgetting": (lambda source: index_edits.without_pointer(lines(source), ["a"]), MARKDOWN),
    "pointer": (lambda source: index_edits.pointer_line(source, source, source), MARKDOWN),
    "frontmatter": (lambda source: parser.parse("stem", head(source)), YAML),
    "metadata": (lambda source: parser.parse("stem", f"---\nmetadata: {source}\n---\n"), YAML),
    "rules": (lambda source: parser.parse("stem", f"---\nrules: {source}\n---\n"), YAML),
    "rule text": (lambda source: patterns.count("a*a_*-a", source), WORDS),
    "excerpts": (excerpts.mask_lines, [*WORDS, "=", "A" * 60, "0" * 60]),
    "answer": (lambda source: list(embedded_json.find(source, ["a"], str)), [*'{}[]":, a\n']),
    "value": (compose.yaml_scalar, YAML),
    "terms": (terms_of, WORDS),
    "query": (query.parse, WORDS),
    "snippet": (lambda source: snippets.snippet(one(source), ["a", "项"]).highlights, WORDS),
    "row": (lambda source: text.clip_to_columns(text.one_line(source), 80), WORDS),
    "wrapping": (lambda source: text.wrap(source, 80, 2), [*WORDS, "`"]),
    "diff": (lambda source: diffs.unified(f"x\n{source}", f"{source[::-1]}\nx", "a"), WORDS),
}


@pytest.mark.parametrize("name", PARSERS)
def test_near_matches(name):
    parse, pieces = PARSERS[name]
    for opening, unit in near_matches(pieces, 80):
        assert_linear(parse, opening, unit, "!", size=1500)


@pytest.mark.parametrize(
    ("name", "opening", "unit"),
    [
        ("links", "[[ -n x, then ", "word "),
        ("terms", "a", "\u0301\u0316"),
        ("terms", "a", "\u0e48\u0e38"),
        ("forgetting", "See ", "[a](a.md) and "),
    ],
)
def test_known_traps(name, opening, unit):
    assert_linear(PARSERS[name][0], opening, unit, size=20_000)


@pytest.mark.parametrize("unit", ["# |lore| a\n", " |lore| ", "a |lore| \r", "\n"])
def test_the_message_file(tmp_path, unit):
    def clean(source):
        (tmp_path / "message").write_text(source)
        message.remove_reminder(str(tmp_path / "message"))

    assert_linear(clean, "", unit, size=40_000)
