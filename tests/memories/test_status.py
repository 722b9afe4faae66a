import pytest

from lore_hooks.memories import status

FILLER = "We looked at many things. " * 40


@pytest.mark.parametrize(
    "wanted",
    [
        "## Next steps\n1. Wire the export.\n2. Ship it.",
        "**Status:** merged, not deployed.",
        "Remaining:\n- the docs",
        "- [ ] write the test\n- [ ] update the docs",
        "## Nächste Schritte\nExport bauen.",
        "## 남은 작업\n배포.",
        "The import is still missing.",
    ],
)
def test_finds_the_passage_in_the_middle(wanted):
    content = f"{FILLER}\n\n{wanted}\n\n## Background\n{FILLER}"
    assert status.passage(content, 300) == wanted


def test_a_phrase_brings_its_whole_sentence_even_if_it_is_wrapped():
    content = f"{FILLER}The export to\nthe old format is not yet written."
    assert status.passage(content, 300) == "The export to the old format is not yet written."


def test_a_long_list_of_next_steps_leaves_room_for_the_status():
    content = f"## Next\n{FILLER}\n\n## Next again\n{FILLER}\n\n## Status\nHalf done."
    shown = status.passage(content, 600)
    assert "## Next" in shown
    assert "Half done." in shown
    assert len(shown.encode()) <= 600


@pytest.mark.parametrize("order", [1, -1])
def test_in_a_log_the_latest_date_wins_wherever_it_stands(order):
    days = [f"## 2026-03-0{day}\nNext: step {day}. {FILLER}" for day in (1, 2, 3)][::order]
    assert status.passage("\n\n".join(days), 200).startswith("Next: step 3.")


@pytest.mark.parametrize(
    "line", ["Next.js: we use it.", "Shared state: in Redis.", "```\n# TODO: example\n```"]
)
def test_words_that_are_no_status_leave_the_opening(line):
    assert status.passage(f"Opening. {FILLER}\n\n{line}", 200).startswith("Opening.")


def test_a_short_memory_is_whole():
    assert status.passage("Why.\n\nNext: this.", 200) == "Why.\n\nNext: this."
