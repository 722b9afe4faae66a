"""lore restore."""

from pathlib import Path

import click

from lore_hooks.cli import options, output, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.util import when
from lore_hooks.writer import copies, restoring, saving


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@options.at
@click.option("--deleted", is_flag=True, help="Bring back all that vanished and was not forgotten.")
@options.since
@options.dry_run
@options.project
def restore(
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
    elif at is None and copies.is_copy(Path(name)):
        copy = Path(name)
        write_report.show(saving.restore(options.opened(path or copies.project_of(copy)), copy))
    else:
        write_report.show(restoring.one(options.opened(path), name, at))


def _restore_deleted(path: str | None, since: str | None, dry_run: bool) -> None:
    start = 0.0
    if since is not None:
        start = when.start(since)
    results, outcome = restoring.deleted(options.opened(path), start, dry_run=dry_run)
    if not results and not outcome.failures:
        output.say("Nothing has vanished. `lore log` lists the changes.")
    for result in results:
        if dry_run:
            output.say(f"Would restore {result.id} ({result.path})")
        else:
            write_report.show(result)
    outcome.check()
