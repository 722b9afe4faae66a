"""The commit message that reaches the ranker."""

import pytest
from helpers import stage, write

from lore_hooks import recall
from lore_hooks.hooks import entry
from lore_hooks.hooks.git import commit

SCISSORS = "# ------------------------ >8 ------------------------\n"
HINT = (
    "// Please enter the commit message for your changes. Lines starting\n"
    "// with '//' will be ignored, and an empty message aborts the commit.\n//\n"
)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("", ""),
        ("fix: retry\n", "fix: retry"),
        ("#12 is fixed\n\nBody\n# comment\n#\n", "#12 is fixed\n\nBody"),
        ("Retry\n\nSigned-off-by: A\n  B\nFixes: 1\n\n; comment\n", "Retry"),
        ("Retry\n\nWhy: it fails\nand often\n", "Retry\n\nWhy: it fails\nand often"),
        (f"Retry\n{SCISSORS}diff --git a b\n", "Retry"),
        (f"Retry\n{HINT}", "Retry"),
        ("x" * 3000, "x" * 2000),
        ("#\n" * commit.MAX_BYTES + "late", ""),
    ],
    ids=range(9),
)
def test_only_the_authors_words_count(tmp_path, written, expected):
    write(tmp_path / "message", written)
    assert commit.read_message(str(tmp_path / "message")) == expected


@pytest.mark.parametrize(
    ("source", "expected"), [("message", "Retry"), ("commit", "Retry"), ("template", ""), ("", "")]
)
def test_the_hook_passes_a_message_but_no_template(
    repo, store, tmp_path, monkeypatch, source, expected
):
    seen = []

    def note_change(project, view, change, bodies):
        seen.append(change())
        return []

    monkeypatch.setattr(recall, "relevant_in_view", note_change)
    write(store / "retries.md", "Retry twice.\n")
    stage(repo, {"file": "1"})
    write(tmp_path / "message", "Retry\n// |lore| an old reminder\n")
    entry.prepare_commit_msg([str(tmp_path / "message"), source])
    assert [change.about for change in seen] == [expected]


def test_the_hook_looks_at_the_stores_once(repo, store, tmp_path, monkeypatch):
    surveys = []
    survey = recall.refreshing.survey_stores
    monkeypatch.setattr(
        recall.refreshing, "survey_stores", lambda one: surveys.append(one) or survey(one)
    )
    write(store / "retries.md", "Retry twice.\n")
    stage(repo, {"file": "1"})
    entry.prepare_commit_msg([str(tmp_path / "message"), "message"])
    assert len(surveys) == 1
