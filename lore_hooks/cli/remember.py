"""lore remember."""

import sys

import click

from lore_hooks.cli import options, output, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.util import encoding, files
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import saving


@click.command()
@click.argument("name", shell_complete=complete_name)
@click.argument("body", required=False)
@click.option("-d", "--description", help="One line, for the index. A new note needs it.")
@click.option("-a", "--append", is_flag=True, help="Add BODY to the end of the note.")
@click.option("--type", "kind", metavar="TYPE", help="user, feedback, project or reference.")
@click.option(
    "--path",
    "globs",
    metavar="GLOB",
    multiple=True,
    help="Bring it up for every change that matches. Repeatable; '' removes them.",
)
@options.project
def remember(
    name: str,
    body: str | None,
    description: str | None,
    append: bool,
    kind: str | None,
    globs: tuple[str, ...],
    path: str | None,
) -> None:
    """Save or update a memory in Claude Code's store.

    Without BODY it reads standard input. What you leave out stays as it is. Put `--` before a
    BODY that starts with a dash.

    \b
    lore remember staging-db -d "Staging moved to port 5544" "Since the 2.0 deploy."
    lore remember staging-db --append "Use the VPN."
    lore remember release-steps -d "How we release" --type reference < steps.md
    lore remember migrations -d "Never edit one" --path "db/migrations/**" "Add a new one."
    """
    project = options.opened(path)
    exists = saving.exists(project, name)
    if not exists and description is None:
        raise click.UsageError(f"No note is named {name!r}, and a new one needs -d DESCRIPTION.")
    changes_fields = description is not None or kind is not None or bool(globs)
    if body in (None, "-"):
        body = _read_body(may_ask=append or not (exists and changes_fields))
    result = saving.save(
        project, name, description, kind, body, path_globs=globs or None, append=append
    )
    write_report.show(result)


def _read_body(*, may_ask: bool) -> str:
    if not sys.stdin:
        return ""
    if sys.stdin.isatty():
        if not may_ask:
            return ""
        output.note("Type the body, then Ctrl-D.")
    try:
        return encoding.decode(sys.stdin.buffer.read(files.MAX_BYTES))
    except ValueError as error:
        raise LoreError(f"standard input is {error}") from None
