"""Options that several commands share, the project that they name, and completion of names."""

import os
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

import click

from lore_hooks import agents, recall
from lore_hooks.cli import output
from lore_hooks.history import database
from lore_hooks.project import Project, open_project
from lore_hooks.search.change import Change, from_text
from lore_hooks.util import dirs, files
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

project = click.option(
    "-p",
    "--project",
    "path",
    metavar="PATH",
    type=click.Path(readable=False),
    help="A folder in the project. Default: the working folder.",
)
form = click.option("-f", "--format", "form", type=click.Choice(output.FORMATS), default="text")
kind = click.option("--type", "kind", metavar="TYPE", help="Only this type, such as feedback.")
source = click.option(
    "--source", type=click.Choice(agents.SOURCES), help="Only this agent's memories."
)
sort = click.option(
    "--sort",
    type=click.Choice(["name", "updated"]),
    default="name",
    help="By name, or with the newest first.",
)
all_projects = click.option("--all", "all_projects", is_flag=True, help="Of every project.")
limit = partial(click.option, "--limit", type=click.IntRange(min=1), metavar="N", show_default=True)
since = click.option(
    "--since", metavar="WHEN", help="Only from then on: a date, yesterday or '3 days'."
)
at = click.option(
    "--at", metavar="VERSION|WHEN", help="A version from `lore log`, or the one of that time."
)
memories = click.option(
    "--memories", metavar="FOLDER", help="Read this folder in place of your own memories."
)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


MAX_DIFF_BYTES = 16 * 1024 * 1024
_CHANGE_OPTIONS = [
    click.option("--staged", is_flag=True, help="Use the staged change."),
    click.option("--unstaged", is_flag=True, help="Use the changes that are not staged yet."),
    click.option("--branch", is_flag=True, help="Use what changed since the default branch."),
    click.option(
        "--range",
        "revisions",
        metavar="A...B",
        help="Use what changed in a range, or in one commit.",
    ),
    click.option(
        "--diff",
        "diff_file",
        metavar="FILE",
        type=click.File("rb"),
        help="Use a unified diff. - is standard input.",
    ),
]


def change(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a change."""
    for option in reversed(_CHANGE_OPTIONS):
        command = option(command)
    return command


def read_diff(file: BinaryIO, *, whole: bool = False) -> Change:
    """Parse a unified diff from the file. Raise LoreError if it is too large or malformed."""
    data = file.read(MAX_DIFF_BYTES + 1)
    try:
        if len(data) > MAX_DIFF_BYTES:
            raise LoreError(f"it is larger than {MAX_DIFF_BYTES >> 20} MB. Use --range instead")
        # A lone carriage return is part of a line of the diff, so only CRLF is converted.
        return from_text(Document.from_bytes(data).original.replace("\r\n", "\n"), whole=whole)
    except (LoreError, ValueError) as error:
        raise LoreError(f"{file.name} cannot be used: {error}.") from None


def load_project(
    path: str | None, *, outbound: bool = False, memories: str | None = None
) -> Project:
    """Open the project. Its warnings are printed when the command ends, however it ends."""
    loaded = open_project(path, outbound=outbound, memories=memories)

    @click.get_current_context().call_on_close
    def print_warnings() -> None:
        if not outbound:
            _announce_history_once(loaded)
        output.warn(loaded.warnings)

    return loaded


def complete_name(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    """Return the memory names that start with `incomplete`, for shell completion."""
    try:
        found = recall.memories(open_project(ctx.params.get("path")))
    except (LoreError, OSError):
        return []
    stems = [memory.stem for memory in found]
    return [stem for stem in stems if stem.startswith(incomplete) and stem.isprintable()]


def _announce_history_once(project: Project) -> None:
    """Tell the user, once, that lore keeps old versions of their memories."""
    days = project.settings.history_days
    marker = dirs.state() / "history-notice"
    if not days or os.path.exists(marker) or not database.exists(project):
        return
    try:
        marker.touch(0o600, exist_ok=False)
    except OSError:
        return
    files.give_to_folder_owner(marker)
    output.notice(
        f"lore: memories that are replaced or deleted are kept for {days} days in "
        f"{database.folder(project).parent} (see `lore log`).",
        "To turn that off: lore config set --global history.days 0",
    )
