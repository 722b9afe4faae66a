"""lore share."""

import os
import shlex

import click

from lore_hooks.agents import linked
from lore_hooks.cli import options, output
from lore_hooks.cli.names import complete_name
from lore_hooks.installers import settings_edits
from lore_hooks.state import links
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import sharing


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=complete_name)
@click.option("--to", "folder", required=True, metavar="FOLDER", help="Its path, or its label.")
@click.option("--force", is_flag=True, help="Replace a file that holds other text.")
@options.project
def share(names: tuple[str, ...], folder: str, force: bool, path: str | None) -> None:
    """Copy notes into a linked folder.

    It refuses a note that holds a secret, and commits nothing.

    \b
    lore share prefer-tabs --to ~/notes
    lore share staging-db release-steps --to .claude/memory
    """
    project = options.opened(path)
    found = settings_edits.find(project, folder)
    if not found:
        command = shlex.join(["lore", "link", folder])
        raise LoreError(f"{folder} is not linked. Run `{command}` first.")
    if found[0].kind != links.FOLDER:
        raise LoreError(f"{folder} is linked as a project, whose memories lore only reads.")
    (store,) = linked.stores_of(project, found[0])
    # In a worktree, the copies belong in that worktree's next commit.
    here = linked.places(project, found[0])[-1]
    if os.path.isdir(here):
        store = linked.folder_store(found[0], here)
    copies, outcome = sharing.share(project, names, store, force=force)
    for copy in copies:
        if copy.new == copy.old:
            output.say(f"{copy.note.id} is already in {copy.path}")
        else:
            output.say(f"Copied {copy.note.id} to {copy.path}")
        if old_text := outcome.old_texts.get(copy.path.name):
            output.say(f"The text that it replaced is kept in {old_text.copy}")
    outcome.check()
