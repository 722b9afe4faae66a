"""lore diff."""

from collections.abc import Iterator
from itertools import chain

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress
from lore_hooks.cli.names import complete_name
from lore_hooks.cli.output import style
from lore_hooks.history import changes, lookup, versions
from lore_hooks.history.changes import Difference
from lore_hooks.util import diffs, encoding, text, times, when

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@options.since
@options.project
def diff(name: str | None, since: str | None, path: str | None) -> None:
    """Show the latest change to the memories, or to one.

    \b
    lore diff staging-db
    lore diff --since '3 days'
    """
    start = None
    if since is not None:
        start = when.start(since)
    with progress.shown(), recall.history(options.opened(path)) as db:
        if name is None:
            rows = versions.every(db)
        else:
            rows = lookup.named(db, name)
        found = changes.differences(db, rows, start)
    if not found:
        output.say("No change is recorded.")
    output.page(chain.from_iterable(map(_lines, found)), wrap=False)


def _lines(difference: Difference) -> Iterator[str]:
    last, old, new = difference
    yield style(f"{text.one_line(last.id)}: {last.change} {times.ago(last.time)}", bold=True)
    if old is None:
        yield "The text before that is no longer kept."
        return
    lines = diffs.unified(encoding.readable(old), encoding.readable(new), last.id)
    if old == new:
        yield "It is as it was before."
    elif not lines:
        yield "Only its line ends or its encoding differ."
    # The first two lines would name the note again.
    for line in lines[2:]:
        if line[0] in _COLOURS:
            yield style(line, fg=_COLOURS[line[0]])
        else:
            yield style(line)
