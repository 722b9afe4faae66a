"""lore link."""

import click

from lore_hooks import recall
from lore_hooks.agents import linked
from lore_hooks.cli import options, output, progress
from lore_hooks.installers import settings_edits
from lore_hooks.project import Project
from lore_hooks.state import links, settings
from lore_hooks.state.links import Link
from lore_hooks.util import text


@click.command()
@click.argument("target", required=False, metavar="[PATH]", type=click.Path(readable=False))
@click.option("--global", "everywhere", is_flag=True, help="For all projects.")
@click.option("--folder", "as_folder", is_flag=True, help="Read a repository's own files as notes.")
@click.option("--remove", is_flag=True, help="Remove the link with this path or label.")
@options.project
def link(
    target: str | None, everywhere: bool, as_folder: bool, remove: bool, path: str | None
) -> None:
    """Read another project's memories, or a folder of notes.

    Without PATH, it lists the links.

    \b
    lore link ../widget
    lore link .claude/memory
    lore link --global ~/notes
    """
    project = options.opened(path)
    if target == "":
        raise click.UsageError("the PATH is empty")
    if not target:
        if remove or as_folder:
            raise click.UsageError("name the PATH")
        _list(project, everywhere)
    elif remove:
        for gone in settings_edits.remove(project, target, everywhere=everywhere):
            output.say(f"Removed the link {_described(project, gone)}")
        recall.refresh(project)
    else:
        made = settings_edits.add(project, target, everywhere=everywhere, as_folder=as_folder)
        with progress.shown():
            memories = recall.memories(project, bodies=False)
        number = sum(memory.linked_from == made.label for memory in memories)
        output.say(f"Linked {_described(project, made)}")
        output.say(f"It adds {text.count(number, 'memory', 'memories')} here.")


def _list(project: Project, everywhere: bool) -> None:
    found = links.read(project.layout.common_dir)
    if everywhere:
        found = links.read(None)
    output.say(*[_described(project, one) for one in found] or ["Nothing is linked."])
    linked.stores(project)  # It warns of those that have gone.


def _described(project: Project, one: Link) -> str:
    scope = "this project"
    if one.file == settings.user_file():
        scope = "all projects"
    return f"{one.label}: the {one.kind} {linked.target(project, one)}, for {scope}"
