"""lore mute."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output
from lore_hooks.cli.names import complete_name
from lore_hooks.memories import memory
from lore_hooks.state import mutes
from lore_hooks.util import text


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@click.option("--undo", is_flag=True, help="Let the note be a reminder again.")
@options.project
def mute(name: str | None, undo: bool, path: str | None) -> None:
    """Keep a note out of every reminder, or list the muted notes.

    A muted note stays in lists and in search.

    \b
    lore mute staging-db
    lore mute staging-db --undo
    """
    if undo and name is None:
        raise click.UsageError("--undo needs the NAME of a note.")
    project = options.opened(path)
    memories = recall.memories(project, bodies=False)
    problem = mutes.problem(project.id)
    if problem:
        project.warn(problem)
    muted = mutes.read(project.id)
    if name is None:
        ids = [text.one_line(one.id) for one in memories if one.id in muted]
        output.say(*ids or ["No note is muted."])
        return
    found = memory.named(memories, name)
    if not undo:
        mutes.add(project.id, found.id)
        output.say(f"Muted {found.id}. It stays in lists and search.")
    elif found.id in muted:
        mutes.remove(project.id, found.id)
        output.say(f"Unmuted {found.id}.")
    else:
        output.say(f"{found.id} is not muted.")
