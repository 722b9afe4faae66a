"""A command line means the same whether or not click reads it."""

import inspect

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_hooks.cli import context_text, listing, searching, shortcut
from lore_hooks.cli.group import lore

VALUES = ["json", "text", "hook", "codex", "claude", "claude-code", "3", "0", "-1", "a b", " ", ""]
OTHER_OPTIONS = ["--", "-", "-h", "--all", "--format=json", "-fjson", "--form"]


def with_defaults(function, *words, **values):
    bound = inspect.signature(function).bind(*words, **values)
    bound.apply_defaults()
    return function, bound.arguments


def as_click_reads(arguments):
    calls = []
    with pytest.MonkeyPatch.context() as patch:
        for module in (context_text, listing, searching):

            def record(*words, show=module.show, **values):
                calls.append(with_defaults(show, *words, **values))

            patch.setattr(module, "show", record)
        lore.main(arguments, "lore", standalone_mode=False)
    return calls


@st.composite
def command_lines(draw):
    command = draw(st.sampled_from(list(shortcut.OPTIONS)))
    option = st.sampled_from(list(shortcut.OPTIONS[command]))
    value = st.sampled_from(VALUES)
    pieces = st.tuples(option, value) | st.tuples(option | value | st.sampled_from(OTHER_OPTIONS))
    return [command, *sum(draw(st.lists(pieces, max_size=3)), ())]


@settings(max_examples=600, deadline=None, database=None, derandomize=True)
@given(command_lines())
def test_what_the_shortcut_accepts_click_reads_alike(arguments):
    read = shortcut.find(arguments)
    if read:
        assert as_click_reads(arguments) == [with_defaults(read.func, *read.args, **read.keywords)]


@pytest.mark.parametrize("command", shortcut.OPTIONS)
def test_each_option_is_one_of_the_commands_own(command):
    parameters = lore.get_command(click.Context(lore), command).params
    names = {option: one.name for one in parameters for option in one.opts}
    assert shortcut.OPTIONS[command].items() <= names.items()
