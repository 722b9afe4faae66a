"""A command line means the same whether or not click reads it."""

import inspect
from itertools import product

import click
import pytest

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


@pytest.mark.parametrize("command", shortcut.OPTIONS)
def test_what_the_shortcut_accepts_click_reads_alike(command):
    options = shortcut.OPTIONS[command]
    words = [(), *((word,) for word in [*VALUES, *options, *OTHER_OPTIONS])]
    pairs = list(product(options, VALUES))
    used = set()
    for first, second in [*product(words, words + pairs), *product(pairs, words + pairs[::5])]:
        arguments = [command, *first, *second]
        read = shortcut.find(arguments)
        if read:
            expected = with_defaults(read.func, *read.args, **read.keywords)
            assert as_click_reads(arguments) == [expected], arguments
            used.update(arguments)
    assert used >= options.keys()


@pytest.mark.parametrize("command", shortcut.OPTIONS)
def test_each_option_is_one_of_the_commands_own(command):
    parameters = lore.get_command(click.Context(lore), command).params
    names = {option: one.name for one in parameters for option in one.opts}
    assert shortcut.OPTIONS[command].items() <= names.items()
