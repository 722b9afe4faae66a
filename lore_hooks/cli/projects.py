"""lore projects."""

from collections.abc import Iterator, Sequence

import click

from lore_hooks.cli import options, output, progress
from lore_hooks.cli.output import style
from lore_hooks.recall import everywhere
from lore_hooks.recall.everywhere import Summary
from lore_hooks.util import text, times


@click.command()
@options.form
def projects(form: str) -> None:
    """List every project that has memories.

    \b
    lore projects
    lore search --all connection reset
    """
    project = options.opened(None)
    with progress.shown():
        found = everywhere.projects(project)
    if form == "json":
        output.json([one.record() for one in found])
    elif found:
        output.page(_lines(found))
    if not found:
        output.no_results(form, "No project has memories.")


def _lines(found: Sequence[Summary]) -> Iterator[str]:
    """The path comes last, so that it is never cut."""
    count_width = max(len(str(one.memories)) for one in found)
    sources_width = max(len(",".join(one.sources)) for one in found)
    for one in found:
        cells = [
            str(one.memories).rjust(count_width),
            style(times.short_age(one.modified).rjust(4), dim=True),
            style(",".join(one.sources).ljust(sources_width), fg="cyan"),
            style(text.one_line(one.root), bold=True),
        ]
        if not one.exists:
            cells.append(style("(gone)", fg="yellow"))
        yield "  ".join(cells)
