"""lore remember, forget, restore and adopt."""

import sys
from pathlib import Path

import click

from lore_hooks.cli import options, output
from lore_hooks.cli.reading import complete_name
from lore_hooks.util import encoding, files, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import adopt as adoption
from lore_hooks.writer import copies, write


def _report(result: write.Result) -> None:
    output.say(f"{result.action.capitalize()} {result.id} ({result.path})")
    if result.shown:
        output.say("", result.shown)
    if result.undo:
        output.say("", f"To get the old text back: {result.undo}")


def _read_body() -> str:
    if not sys.stdin:
        return ""
    if sys.stdin.isatty():
        output.note("Type the body, then Ctrl-D.")
    try:
        return encoding.decode(sys.stdin.buffer.read(files.MAX_BYTES))
    except ValueError as error:
        raise LoreError(f"standard input is {error}") from None


@click.command()
@click.argument("name", shell_complete=complete_name)
@click.argument("body", required=False)
@click.option("-d", "--description", required=True, help="One line, for the index.")
@click.option("--type", "kind", metavar="TYPE", help="user, feedback, project or reference.")
@options.project
def remember(
    name: str, body: str | None, description: str, kind: str | None, path: str | None
) -> None:
    """Save or update a memory in Claude Code's store.

    Without BODY it reads standard input. An empty body keeps the one that is there. Put `--`
    before a BODY that starts with a dash.

    \b
    lore remember staging-db -d "Staging moved to port 5544" "Since the 2.0 deploy."
    lore remember release-steps -d "How we release" --type reference < steps.md
    """
    project = options.opened(path)
    _report(write.save(project, name, description, kind, _read_body() if body is None else body))


@click.command()
@click.argument("name", shell_complete=complete_name)
@options.project
def forget(name: str, path: str | None) -> None:
    """Delete a memory, keeping a copy.

    \b
    lore forget staging-db
    """
    _report(write.forget(options.opened(path), name))


@click.command()
@click.argument("copy", type=click.Path(path_type=Path))
@options.project
def restore(copy: Path, path: str | None) -> None:
    """Bring back an overwritten or deleted memory.

    `lore remember` and `lore forget` print the whole command, with the path of the COPY. It
    goes back to the project that it is from, unless --project names another.
    """
    _report(write.restore(options.opened(path or copies.project_of(copy)), copy))


@click.command()
@click.argument("store", type=click.Path())
@options.dry_run
@options.project
def adopt(store: str, dry_run: bool, path: str | None) -> None:
    """Copy an orphaned store into the current one.

    STORE is the old memory folder, or the repository's old path. Nothing is overwritten, and
    the original stays.

    \b
    lore adopt ~/code/old-name --dry-run
    """
    project = options.opened(path)
    plan = (adoption.plan if dry_run else adoption.adopt)(
        project, adoption.find_source(project, store)
    )
    number = text.count(len(plan.copies), "memory", "memories")
    verb = "Would copy" if dry_run else "Copied"
    output.say(f"{verb} {number} from {plan.source.folder} to {plan.store.folder}")
    for copy in plan.copies:
        renamed = copy.name[:-3] != copy.key
        output.say(f"  {copy.name}" + f" ({copy.key}.md is taken by other text)" * renamed)
    if not plan.copies and not plan.lines:
        output.say("It holds nothing that has not been adopted already.")
    if plan.lines:
        verb = "would gain" if dry_run else "gained"
        output.say(f"MEMORY.md {verb} {text.count(len(plan.lines), 'line')}.")
