"""The commands that look back and recover memories: `log`, `diff`, `restore` and `adopt`."""

import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress, render
from lore_hooks.cli.options import complete_name
from lore_hooks.cli.output import style
from lore_hooks.cli.write_commands import print_result
from lore_hooks.history import lookup, versions
from lore_hooks.history.lookup import Difference, Entry
from lore_hooks.memories.memory import rfc3339
from lore_hooks.util import diffs, encoding, text, times
from lore_hooks.writer import adopt as adoption
from lore_hooks.writer import restoring, saving, undo
from lore_hooks.writer.changes import Outcome

MIN_DESCRIPTION_WIDTH = 10
MAX_DESCRIPTION_WIDTH = 80
_CHANGE_COLOURS = {versions.ADDED: "green", versions.CHANGED: "yellow", versions.DELETED: "red"}


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@options.since
@options.limit(default=50, help="At most this many changes.")
@options.project
@options.form
def log_command(
    name: str | None, since: str | None, limit: int, path: str | None, form: str
) -> None:
    """List the changes to the memories, newest first.

    \b
    lore log --since yesterday
    lore log staging-db
    """
    start = times.parse_start(since) if since is not None else float("-inf")
    with progress.spinner(), recall.history(options.load_project(path)) as db:
        if name is None:
            entries = lookup.project_log(versions.all_versions(db))
        else:
            entries = lookup.memory_log(lookup.find_versions(db, name))
    entries = [entry for entry in entries if entry.time >= start]
    if not entries:
        output.no_results(form, "No change is recorded.")
    if form == "json":
        output.json([entry._asdict() | {"time": rfc3339(entry.time)} for entry in entries[:limit]])
    else:
        output.page(map(_log_line, entries[:limit]), wrap=False)
    output.report_truncation(limit, len(entries))


def _log_line(entry: Entry) -> str:
    pieces = [
        style(time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time)), dim=True),
        style(f"{entry.change:7}", fg=_CHANGE_COLOURS[entry.change]),
        style((entry.version or "").ljust(versions.SHORT_DIGEST), dim=True),
        style(text.one_line(entry.id), bold=True),
    ]
    description = text.clip(text.one_line(entry.description or ""), MAX_DESCRIPTION_WIDTH)
    if output.is_terminal():
        # Shorten or drop the description, so that each change takes one line.
        room = output.columns() - text.visible_width("  ".join(pieces)) - 2
        description = (
            text.clip_to_columns(description, room) if room >= MIN_DESCRIPTION_WIDTH else ""
        )
    if description:
        pieces.append(style(description))
    return "  ".join(pieces)


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@options.since
@options.project
def diff_command(name: str | None, since: str | None, path: str | None) -> None:
    """Show the latest change to the memories, or to one.

    \b
    lore diff staging-db
    lore diff --since '3 days'
    """
    start = times.parse_start(since) if since is not None else None
    with progress.spinner(), recall.history(options.load_project(path)) as db:
        rows = versions.all_versions(db) if name is None else lookup.find_versions(db, name)
        found = lookup.differences(db, rows, start)
    if not found:
        output.say("No change is recorded.")
    output.page(chain.from_iterable(map(_diff_lines, found)), wrap=False)


def _diff_lines(difference: Difference) -> Iterator[str]:
    last, old, new = difference
    yield style(f"{text.one_line(last.id)}: {last.change} {times.ago(last.time)}", bold=True)
    if old is None:
        yield "The text before that is no longer kept."
        return
    lines = diffs.unified(encoding.decode_lossy(old), encoding.decode_lossy(new), last.id)
    if old == new:
        yield "It is as it was before."
    elif not lines:
        yield "Only its line ends or its encoding differ."
    # The first two lines would name the memory again.
    yield from map(render.diff_line, lines[2:])


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@options.at
@click.option("--deleted", is_flag=True, help="Bring back all that vanished and was not forgotten.")
@options.since
@options.dry_run
@options.project
def restore_command(
    name: str | None,
    at: str | None,
    deleted: bool,
    since: str | None,
    dry_run: bool,
    path: str | None,
) -> None:
    """Bring back an overwritten or deleted memory.

    NAME gets the text that it had before its latest change or deletion. In its place you can give
    the path of a saved copy, which goes back to its own project unless --project names another.
    --since and --dry-run go with --deleted.

    \b
    lore restore staging-db
    lore restore staging-db --at yesterday
    lore restore --deleted --dry-run
    """
    if deleted:
        if name is not None or at is not None:
            raise click.UsageError("--deleted takes neither a NAME nor --at.")
        _restore_deleted(path, since, dry_run)
    elif name is None:
        raise click.UsageError("Give the NAME of a memory, or --deleted.")
    elif since is not None or dry_run:
        raise click.UsageError("--since and --dry-run go with --deleted.")
    elif at is None and undo.is_copy(Path(name)):
        copy = Path(name)
        print_result(
            saving.restore_copy(options.load_project(path or undo.project_of_copy(copy)), copy)
        )
    else:
        print_result(restoring.restore_version(options.load_project(path), name, at))


def _restore_deleted(path: str | None, since: str | None, dry_run: bool) -> None:
    start = times.parse_start(since) if since is not None else 0.0
    results, outcome = restoring.restore_deleted(options.load_project(path), start, dry_run=dry_run)
    if not results and not outcome.failures:
        output.say("Nothing has vanished. `lore log` lists the changes.")
    for result in results:
        if dry_run:
            output.say(f"Would restore {result.id} ({result.path})")
        else:
            print_result(result)
    outcome.check()


@click.command()
@click.argument("store", type=click.Path())
@options.dry_run
@options.project
def adopt_command(store: str, dry_run: bool, path: str | None) -> None:
    """Copy an orphaned store into the current one.

    STORE is the old memory folder, or the repository's old path. Nothing is overwritten, and
    the original stays.

    \b
    lore adopt ~/code/old-name --dry-run
    """
    project = options.load_project(path)
    source = adoption.find_source(project, store)
    outcome = Outcome()
    if dry_run:
        plan = adoption.plan(project, source)
    else:
        plan, outcome = adoption.adopt(project, source)
    copied, gained = ("Would copy", "would gain") if dry_run else ("Copied", "gained")
    number = text.count(len(plan.copies), "memory", "memories")
    output.say(f"{copied} {number} from {plan.source.folder} to {plan.store.folder}")
    for copy in plan.copies:
        line = f"  {copy.name}"
        if copy.name[: -len(".md")] != copy.key:
            line += f" ({copy.key}.md is taken by other text)"
        output.say(line)
    if not plan.copies and not plan.lines and not outcome.failures:
        output.say("It holds nothing that has not been adopted already.")
    if plan.lines:
        output.say(f"MEMORY.md {gained} {text.count(len(plan.lines), 'line')}.")
    outcome.check()
