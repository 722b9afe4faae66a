"""What a person sees, through a real pseudo-terminal."""

import os
import sys
import time

import pytest
from helpers import lore, names, script, write, write_memory
from terminal import in_terminal, lore_in_terminal

from lore_hooks.util import text

pytestmark = pytest.mark.usefixtures("told")
PROSE = "Retry the upload once and then give up, because a second retry locks the account. " * 3


@pytest.fixture
def pager(tmp_path):
    """It shows what it was given, and how."""
    return script(tmp_path / "pager", '#!/bin/sh\necho "paged with $LESS"\nhead -n 30\n')


def test_only_what_is_longer_than_the_terminal_is_paged(store, pager):
    write_memory(store, "short")
    write_memory(store, "long", "- a line\n" * 5000)
    paged = lore_in_terminal("memories", env={"PAGER": pager})
    assert paged.lines[0] == "paged with FRX"
    assert len(paged.lines) == 31
    assert "\x1b]8" not in paged.raw
    assert "paged" not in lore_in_terminal("show", "short", env={"PAGER": pager}).text
    assert "paged" not in lore("memories", env={"PAGER": pager}).stdout


def test_the_pager_is_a_line_for_the_shell(store, pager):
    write_memory(store, "long", "- a line\n" * 50)
    env = {"LORE_PAGER": f"LESS=mine {pager} | tr a-z A-Z"}
    screen = in_terminal("sh", "-c", "lore show long </dev/null", env=env)
    assert screen.lines[0] == "PAGED WITH MINE"


def test_the_pager_can_be_turned_off_or_be_missing(store, pager):
    write_memory(store, "long", "- a line\n" * 50)
    for flags, env in [
        (["--no-pager"], {"PAGER": pager}),
        ([], {"PAGER": pager, "LORE_PAGER": ""}),
        ([], {"PAGER": "no-such-pager"}),
    ]:
        assert lore_in_terminal(*flags, "show", "long", env=env).text.count("a line") == 50


def test_no_pager_does_not_reach_the_programs_that_lore_runs(store, tmp_path):
    write_memory(store, "short")
    editor = script(tmp_path / "editor", '#!/bin/sh\necho "pager: $LORE_PAGER"\n')
    done = lore("--no-pager", "edit", "short", env={"VISUAL": editor, "LORE_PAGER": "mine"})
    assert "pager: mine\n" in done.stdout


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize("command", ["memories", "search upload"])
@pytest.mark.parametrize("words", [PROSE, "upload " + "データベースを毎晩保存する。" * 9])
def test_lines_wrap_at_words_and_keep_their_indent(store, columns, command, words):
    write_memory(store, "retry", words, description=words)
    lines = lore_in_terminal(*command.split(), columns=columns).lines
    lines = lines[lines.index("retry [project]") + 1 :]
    assert columns - 12 < max(map(text.width, lines)) <= columns
    assert all(line.startswith("  ") for line in lines if line)
    assert "".join(words.split()) in "".join("".join(lines).split())
    assert words != PROSE or set(" ".join(lines).replace("…", "").split()) == set(PROSE.split())


def test_markdown_is_rendered_and_loses_no_word(store):
    body = (
        "# Title\n**Why:** see `a.py` and __init__.py for <name> in C:\\*\n**How:** [docs](https://e.org/d)"
        "\n\n- one\n\n```sh\necho **kept**\n```\n\n|a|b|\n|-|-|\n|" + "x" * 90 + "y|z|\n\n&#x202e;"
    )
    write_memory(store, "a", body)
    screen = lore_in_terminal("show", "a")
    assert "\x1b[1mWhy:\x1b[0m" in screen.raw
    assert "Title" in screen.lines
    assert "Why: see a.py and __init__.py for <name> in C:\\*" in screen.lines
    assert "How: docs (https://e.org/d)" in screen.lines
    for kept in ("• one", "    echo **kept**", "xy", "&#x202e;"):
        assert kept in screen.text
    assert "\x1b" not in lore_in_terminal("show", "a", env={"NO_COLOR": "1"}).raw
    assert body in lore("show", "a").stdout


def test_a_memory_cannot_steer_the_terminal(store):
    write_memory(store, "a", "`\x1b]0;title\x07` [x](\x1b[2J) \u202e", description="\x1b[2J")
    for command in ("memories", "list"):
        assert not set("\x1b\x07\u202e") & set(lore_in_terminal(command).text)


def test_the_list_names_a_memory_as_search_does(store):
    write(store / "feedback_tabs.md", "---\nname: prefer-tabs\ndescription: Indent\n---\nYes.\n")
    assert lore_in_terminal("list").lines[-1].startswith("prefer-tabs ")


def test_the_list_is_aligned_with_ages_and_links(store):
    old = write_memory(store, "a", description=PROSE)
    os.utime(old, (0, time.time() - 3.5 * 86_400))
    os.utime(write_memory(store, "記憶-longer"), (0, time.time() - 2.5 * 3600))
    screen = lore_in_terminal("list")
    first, second = screen.lines[-2:]
    assert first.startswith("a              3d  Retry the upload")
    assert second == "記憶-longer    2h  About 記憶-longer"
    assert len(first) <= 80
    assert f"\x1b]8;;{old.as_uri()}\x1b\\" in screen.raw
    assert "project    3d" in lore_in_terminal("list", columns=120).text
    assert names("list", "--sort", "updated") == ["記憶-longer", "a"]
    assert lore("list").stdout == lore("memories", "--brief").stdout


def test_slow_work_shows_progress_and_clears_it():
    work = "from lore_hooks.cli import progress\nwith progress.spinner('Waiting'): input()"
    screen = in_terminal(sys.executable, "-c", work, answers=[("Waiting (", "\n")])
    assert screen.raw.endswith(" \r")


def test_an_erased_spinner_leaves_nothing_on_the_screen():
    work = (
        "import time; from lore_hooks.cli import progress; progress.DELAY_SECONDS = 0\n"
        "drawn, draw = [], progress._draw\n"
        "progress._draw = lambda line: (draw(line), drawn.append(line))\n"
        "with progress.spinner():\n"
        "    while len(drawn) < 2: time.sleep(0.01)\n"
        "print('first')"
    )
    screen = in_terminal(sys.executable, "-c", work)
    assert "Reading the memories" in screen.raw
    assert screen.lines == ["first"]


def test_help_groups_the_commands():
    shown = lore("--help").stdout
    opening, _, rest = shown.partition("Every day:\n")
    assert "`lore setup`" in opening
    assert len(opening.splitlines()) <= 6
    daily = [line.split()[0] for line in rest.partition("\n\n")[0].splitlines()]
    assert daily == ["brief", "search", "list", "show", "check", "remember"]
    assert rest.index("Set up:") < rest.index("  setup ") < rest.index("Options:")
