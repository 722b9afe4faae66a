"""lore log."""

import time

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress
from lore_hooks.cli.names import complete_name
from lore_hooks.cli.output import style
from lore_hooks.history import changes, lookup, versions
from lore_hooks.history.changes import Entry
from lore_hooks.memories.memory import rfc3339
from lore_hooks.util import text, when, wrapping

MIN_DESCRIPTION = 10
MAX_DESCRIPTION = 80
_COLOURS = {versions.ADDED: "green", versions.CHANGED: "yellow", versions.DELETED: "red"}


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@options.since
@options.limit(default=50, help="At most this many changes.")
@options.project
@options.form
def log(name: str | None, since: str | None, limit: int, path: str | None, form: str) -> None:
    """List the changes to the memories, newest first.

    \b
    lore log --since yesterday
    lore log staging-db
    """
    start = float("-inf")
    if since is not None:
        start = when.start(since)
    with progress.shown(), recall.history(options.opened(path)) as db:
        if name is None:
            entries = changes.of_project(versions.every(db))
        else:
            entries = changes.of_note(lookup.named(db, name))
    entries = [entry for entry in entries if entry.time >= start]
    if not entries:
        output.no_results(form, "No change is recorded.")
    if form == "json":
        output.json([entry._asdict() | {"time": rfc3339(entry.time)} for entry in entries[:limit]])
    else:
        output.page(map(_line, entries[:limit]), wrap=False)
    output.note_if_cut(limit, len(entries))


def _line(entry: Entry) -> str:
    pieces = [
        style(time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time)), dim=True),
        style(f"{entry.change:7}", fg=_COLOURS[entry.change]),
        style((entry.version or "").ljust(versions.SHORT_DIGEST), dim=True),
        style(text.one_line(entry.id), bold=True),
    ]
    description = text.clip(text.one_line(entry.description or ""), MAX_DESCRIPTION)
    if output.is_terminal():
        # One line for each change.
        room = output.columns() - wrapping.width("  ".join(pieces)) - 2
        description = text.fit(description, room)
        if room < MIN_DESCRIPTION:
            description = ""
    if description:
        pieces.append(style(description))
    return "  ".join(pieces)
