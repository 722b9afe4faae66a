"""lore remember."""

import sys

import click

from lore_hooks.cli import options, output, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.util import encoding, files
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import write


@click.command()
@click.argument("name", shell_complete=complete_name)
@click.argument("body", required=False)
@click.option("-d", "--description", required=True, help="One line, for the index.")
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
    description: str,
    kind: str | None,
    globs: tuple[str, ...],
    path: str | None,
) -> None:
    """Save or update a memory in Claude Code's store.

    Without BODY it reads standard input. An empty body keeps the one that is there. Put `--`
    before a BODY that starts with a dash.

    \b
    lore remember staging-db -d "Staging moved to port 5544" "Since the 2.0 deploy."
    lore remember release-steps -d "How we release" --type reference < steps.md
    lore remember migrations -d "Never edit one" --path "db/migrations/**" "Add a new one."
    """
    project = options.opened(path)
    if body is None:
        body = _read_body()
    write_report.show(write.save(project, name, description, kind, body, path_globs=globs or None))


def _read_body() -> str:
    if not sys.stdin:
        return ""
    if sys.stdin.isatty():
        output.note("Type the body, then Ctrl-D.")
    try:
        return encoding.decode(sys.stdin.buffer.read(files.MAX_BYTES))
    except ValueError as error:
        raise LoreError(f"standard input is {error}") from None
