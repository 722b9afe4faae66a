"""Whatever reads outside text answers, or refuses in the way that it says. The inputs are seeded.

FUZZ_EXAMPLES=20000 makes a longer run.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from helpers import write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lore_hooks.agents import codex, gemini, kilo, qwen, serena, vscode
from lore_hooks.agents.claude_code import transcripts
from lore_hooks.checks import excerpts, judge, patterns, shell, verdicts
from lore_hooks.cli import markdown
from lore_hooks.cues import rows
from lore_hooks.doctor import fixes
from lore_hooks.git import remotes
from lore_hooks.hooks.agent import calls, evidence, failures
from lore_hooks.memories import frontmatter, parser, rules, sections
from lore_hooks.memories.memory import Memory, rfc3339
from lore_hooks.search import change as search_change
from lore_hooks.search import globs, query
from lore_hooks.server import roots
from lore_hooks.state import (
    conversations,
    cues,
    enforced,
    footprint,
    last_sync,
    marks,
    projects,
    reminder_log,
    storage,
)
from lore_hooks.state import settings as lore_settings
from lore_hooks.sync import index_merge, line_merge, merging, remote
from lore_hooks.sync.remote import Entry
from lore_hooks.util import text, times
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import compose

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
briefly = settings(seeded, max_examples=int(os.environ.get("FUZZ_EXAMPLES", "15")))
PIECES = [
    *["---\n", "name: ", "metadata:", "paths: ", "originSessionId: ", "\n", "\r\n", "  ", "- "],
    *["[a](a.md)", "[[a]]", "```", "## ", " :: ", "**", "*** Add File: ", '{"name": ', "://"],
    *["2026-01-01", "T10:00", "3 days", "99999999999", "cd ", "&&", "a.md", "\ufeff", "项", "😀"],
    *"\"'[]{}()<>|#:\\&*!?,@/.~`$_+-a\t\0",
]
tricky = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)
notes = st.one_of(tricky, st.tuples(tricky, tricky).map("---\nname: a\n{0[0]}\n---\n{0[1]}".format))

REQUEST = judge.Request(
    "prompt",
    "closing",
    [Memory("x:a", "/p", "x", "a", None, None, "Never use floats.", "/a.md", 0, None, "d")],
    [excerpts.Excerpt("a.py", None, {}, [excerpts.Line("+", 3, "total = 1.5")])],
)

# Each gives a value of this type, or raises one of the errors after it.
READERS = {
    "kilo": (lambda source: kilo.parse("project", source) or (), tuple),
    "codex": (lambda source: codex._parse("a", f"cwd: /a\nupdated_at: {source}") or (), tuple),
    "serena": (serena.location_in, str),
    "markdown": (lambda source: list(markdown.render_lines(source, 2)), list),
    "cue rows": (lambda source: list(rows.find_rows(source, str)), list),
    "patch": (evidence.parse_patch, list),
    "prompt": (lambda source: evidence.prompt_terms(evidence.user_text(source)), list),
    "prose paths": (lambda source: evidence.paths_in_prose(source, "/nowhere"), list),
    "command": (
        lambda source: evidence.parse_tool_call(
            "shell", {"tool_input": {"command": source}, "error": source}, "/nowhere"
        ),
        tuple,
    ),
    "paths": (lambda source: frontmatter.path_globs(source.split("\n")), tuple),
    "rules": (
        lambda source: rules.parse(frontmatter.rule_values(f"rules: {source}".split("\n")), str),
        list,
    ),
    "command rule": (
        lambda source: [
            shell.matches(rule.patterns[0], command)
            for rule in rules.parse({"command": source}, str)
            for command in shell.commands(source)
        ],
        list,
    ),
    "shell": (lambda source: list(shell.commands(source)), list),
    "commit command": (lambda source: calls.commit_messages(f"git commit -m {source}"), list),
    "text rule": (lambda source: patterns.count(source[:4], source), int),
    "sections": (sections.split, list),
    "verdicts": (
        lambda source: verdicts.parse(REQUEST, '{"verdicts": [' + source),
        tuple,
        ValueError,
    ),
    "glob": (lambda source: globs.matching(source, ["a/b.md", source]), list),
    "query": (query.parse, tuple),
    "remote": (lambda source: remotes.address(source) or "", str),
    "memory name": (remote.is_portable_name, bool),
    "remote json": (lambda source: remote.from_json(source.encode(), "x"), dict, LoreError),
    "time": (times.parse_start, int | float, LoreError),
    "frontmatter fix": (
        lambda source: fixes.with_readable_frontmatter(source.encode()),
        bytes,
        ValueError,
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
    assert "".join(text.wrap(line, columns, 2)).replace(" ", "") == line.replace(" ", "")


@seeded
@given(tricky)
def test_a_shared_memory_keeps_its_body_and_loses_its_session(body):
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
    # An index's blank lines are only layout.
    assert new - {""} <= set(index_merge.merge(base, ours, theirs, {}))
    merged = line_merge.merge(
        *("".join(f"{x}\n" for x in side).encode() for side in (base, ours, theirs))
    )
    assert merged is None or new <= set(merged.decode().split("\n"))


stores = st.dictionaries(
    st.sampled_from(["a.md", "MEMORY.md"]), notes.map(lambda one: one.replace("\0", "").encode())
)


@seeded
@given(stores, stores, stores)
def test_any_stores_merge_and_a_first_sync_deletes_no_memory(base, ours, theirs):
    assert merging.merge_stores(base, ours, base, []).files == ours
    assert (ours | theirs).keys() - {"MEMORY.md"} <= merging.merge_stores(
        {}, ours, theirs, []
    ).files.keys()
    assert set(merging.merge_stores(base, ours, theirs, []).copies) <= {"a.md"}


ODD_VALUES = [
    *[None, True, 0, -1, 10**400, 1e300, float("inf"), float("-inf"), float("nan")],
    *["", "a", "/\0", "/\ud800", "~\0", "~\ud800", "file:///%00", "file:///%ff", "/" + "a" * 300],
    *[[], {}, [[]], ["a"], [1, 2], {"a": {}}],
]


def with_one_value_changed(value):
    """Each copy of a JSON value in which one part is odd. Random text would never get that deep."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            for changed in with_one_value_changed(value[key]):
                yield value | {key: changed}
    if isinstance(value, list):
        for at, item in enumerate(value):
            for changed in with_one_value_changed(item):
                yield [*value[:at], changed, *value[at + 1 :]]


def spliced(data):
    def splice(at, length, new):
        return data[:at] + new + data[at + length :]

    return st.builds(splice, st.integers(0, len(data)), st.integers(0, 3), st.binary(max_size=4))


def last_sync_as_used(path):
    last = last_sync.read("p")
    if not last:
        return None
    times.ago(last.time or 0)
    for older in filter(None, last.behind.values()):
        entry = Entry(*older)
        assert entry.blob.isalnum()
        assert isinstance(entry.size, int | None)
    return last.name


def followed_cues(path):
    cues.track_deletions("p", ["gone"], ["a"])
    return list(cues.read("p"))


def made_folders(path):
    found = footprint.read().folders
    footprint.remove_empty_folders(found)
    return sorted(map(str, found))


def record(name, entries):
    return lambda: storage.path_for("p", name), {"version": 1, "notes": entries}


CUES = {"scope": "general", "paths": ["a"], "words": [], "tasks": [], "digest": "d"}
SYNCED = {"url": "u", "folder": "f", "store": "s", "name": "n", "commit": "ab", "time": 1.0}
WRITE = {"type": "tool_use", "name": "Write", "input": {"file_path": "/m/a.md"}}
TALK = conversations.Conversation("codex", "s")
NOW = time.time()

# Each has its path, a sound value, what reads and uses it, and what that gives for the sound value.
FILES = {
    "cues": (*record("cues", {"a": CUES, "b": {"gone_since": 1}}), followed_cues, ["a"]),
    "reviews": (
        *record("reviews", {"a": {"digest": "d"}}),
        lambda _: marks.reviewed_digests("p"),
        {"a": "d"},
    ),
    "approvals": (
        *record("enforced", {"a": {"name": "a", "rules": [{"adds": ["x("], "in": ["*.py"]}]}}),
        lambda _: [rule.trigger for one in enforced.read("p").values() for rule in one.rules],
        ["adds"],
    ),
    "last sync": (
        *record("sync", {"last": SYNCED | {"behind": {"a.md": ["ab", 1]}}}),
        last_sync_as_used,
        "n",
    ),
    "reminders": (
        *record("reminders", {"a": [[NOW, "a", "a", "codex", "edit", "why"]]}),
        lambda _: [rfc3339(one.time) for one in reminder_log.read("p")],
        [rfc3339(NOW)],
    ),
    "conversation": (
        lambda: conversations._prompt_path(TALK),
        {"version": 1, "terms": ["a"]},
        lambda _: conversations.prompt_terms(TALK),
        ["a"],
    ),
    "footprint": (
        footprint._path,
        {"folders": ["made"], "edited": {"b": {"containers": [[["k"], "{}"]], "blank": "0a"}}},
        made_folders,
        ["made"],
    ),
    "projects": (
        projects.list_file,
        {"projects": {"a" * 16: {"root": "/a"}, "b" * 16: {"root_bytes": "2f62"}}},
        lambda _: [os.path.realpath(one.root) for one in projects.known_projects()],
        ["/a", "/b"],
    ),
    "links": (
        lore_settings.user_file,
        {"links": {"a": {"folder": "~/a"}}},
        lambda _: [link.path for link in lore_settings.load(None).links()],
        ["~/a"],
    ),
    "settings": (
        lore_settings.user_file,
        {"claude": {"config_dir": "/a"}, "commit": {"show": "off"}, "sources": {"off": ["a"]}},
        lambda _: os.path.realpath(lore_settings.load(None).claude_config_dir),
        "/a",
    ),
    "qwen settings": (
        lambda: Path("settings.json"),
        {"advanced": {"runtimeOutputDir": "/a"}},
        lambda path: os.path.realpath(qwen.runtime_folder(str, path) or ""),
        "/a",
    ),
    "qwen transcript": (
        lambda: Path("-nowhere/chats/a.jsonl"),
        {"cwd": "/nowhere"},
        lambda path: qwen.working_folder(path.parent.parent),
        "/nowhere",
    ),
    "claude transcript": (
        lambda: Path("a.jsonl"),
        {"type": "assistant", "gitBranch": "b", "message": {"content": [WRITE]}},
        lambda path: transcripts.branches_of_writes(path, ["/m/a.md"], Path("/m")),
        {"/m/a.md": "b"},
    ),
    "gemini projects": (
        lambda: Path("projects.json"),
        {"projects": {"/a": "a"}},
        lambda path: gemini._registry(path.parent),
        {"a": "/a"},
    ),
    "workspace": (
        lambda: Path("workspace.json"),
        {"folder": "file:///a%20b"},
        lambda path: os.path.realpath(vscode._opened_folder(path.parent, vscode._LOCAL) or ""),
        "/a b",
    ),
}


def saved(value, path):
    if path.suffix == ".toml":
        return tomli_w.dumps(value).encode()
    return json.dumps(value).encode()


def damaged(value, path):
    found = []
    for changed in with_one_value_changed(value):
        with suppress(TypeError, ValueError, AttributeError):  # TOML cannot hold all of them.
            found.append(saved(changed, path))
    return st.sampled_from(found) | spliced(saved(value, path))


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_used_or_refused(name):
    locate, value, use, expected = FILES[name]
    path = locate()
    write(path, saved(value, path).decode())
    assert use(path) == expected

    @briefly
    @given(damaged(value, path))
    def check(data):
        path.write_bytes(data)
        with suppress(LoreError):
            use(path)

    check()


@briefly
@given(st.sampled_from(["", "/", "file:", "file://", "file:///", "C:\\"]), tricky)
def test_any_root_becomes_a_file_uri_or_is_left_out(start, rest):
    for answer in ({"roots": [{"uri": start + rest}, start + rest]}, {"roots": ODD_VALUES}):
        assert all(root["uri"].startswith("file:///") for root in roots._usable(answer)["roots"])


def test_a_verdict_with_an_odd_value_is_read_or_refused():
    item = {"memory": "a", "verdict": "breaks", "reason": "r", "file": "a.py", "line": 3}
    answer = {"verdicts": [item | {"quote": "total = 1.5", "sentence": "Never use floats."}]}
    assert [one.place for one in verdicts.parse(REQUEST, json.dumps(answer)).findings] == ["a.py:3"]
    for changed in with_one_value_changed(answer):
        with suppress(ValueError):
            findings = verdicts.parse(REQUEST, json.dumps(changed)).findings
            assert [one.place for one in findings] in ([], ["a.py:3"])


@pytest.mark.parametrize(
    "event",
    [
        {"tool_name": "Bash", "tool_input": {"command": ["git", "push"]}, "error": "no"},
        {"tool_input": {"file_path": "a", "edits": [{"old_string": "a", "new_string": "b"}]}},
        {"tool_input": {"file_path": "a", "content": "b"}, "tool_output": '{"exitCode": 1}'},
        {"tool_response": "no", "tool_use_id": "c", "transcript_path": "/nowhere"},
        {"tool_response": {"llmContent": "a"}, "tool_result": {"text_result_for_llm": "a"}},
    ],
)
def test_an_event_with_an_odd_value_is_read(event):
    for changed in with_one_value_changed(event):
        if isinstance(changed, dict):
            assert isinstance(calls.parse(changed, "/nowhere").command, str)
            assert isinstance(failures.output(changed), str)


DIFF = (
    b"diff --git a/old b/new\nrename from old\nrename to new\n"
    b'diff --git "a/\\303" "b/\\303"\n--- "a/\\303"\n+++ "b/\\303"\n@@ -1 +1,2 @@\n-a\n+b\n+c\n'
)


@seeded
@given(spliced(DIFF) | st.binary())
def test_a_damaged_diff_is_read_or_refused(data):
    with suppress(LoreError):
        change = search_change.from_text(data.decode(errors="surrogateescape"))
        assert {edit.path for edit in change.edits} <= set(change.paths)
