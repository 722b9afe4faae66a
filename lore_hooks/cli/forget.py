"""lore forget."""

from collections.abc import Sequence

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.memories import memory, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import text
from lore_hooks.writer import deleting, purge


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=complete_name)
@click.option("--purge", "erases", is_flag=True, help="Also erase all that lore keeps of them.")
@options.project
def forget(names: tuple[str, ...], erases: bool, path: str | None) -> None:
    """Delete memories. `lore restore` brings one back, unless you purge it.

    If one of the names is wrong, nothing is deleted.

    \b
    lore forget staging-db old-release-steps
    lore forget leaked-key --purge
    """
    delete(options.opened(path), names, erases=erases)


def delete(project: Project, names: Sequence[str], *, erases: bool = False) -> None:
    if erases:
        memories = [purge.to_purge(project, name) for name in names]
    else:
        memories = deleting.find(project, names, or_deleted=True)
    notes = {one.id: one for one in memories}
    linking = _linking(project, notes)
    if erases:
        for memory_id in notes:
            _purge(project, memory_id)
            _tell_of_links(memory_id, linking[memory_id])
        return
    results, outcome = deleting.delete(project, memories, by_user=True)
    for position, result in enumerate(results):
        if position:
            output.say("")
        write_report.show(result)
        _tell_of_links(result.id, linking[result.id])
    outcome.check()


def _tell_of_links(memory_id: str, others: list[str]) -> None:
    if others:
        output.note(text.one_line(f"lore: {memory_id} is still linked from {', '.join(others)}"))


def _purge(project: Project, memory_id: str) -> None:
    if purge.is_known(project, memory_id):
        output.say(f"Erased {purge.purge(project, memory_id)}.")
    else:
        output.say(f"Erased {memory_id}, as an earlier name of another note.")


def _linking(project: Project, notes: dict[str, Memory]) -> dict[str, list[str]]:
    """For each note, the ids of those that link to it and stay."""
    # A note that is purged may be deleted already.
    everything = notes | {one.id: one for one in recall.memories(project)}
    backlinks = memory.backlinks(list(everything.values()))
    found = {}
    for memory_id in notes:
        staying = [one for one in backlinks.get(memory_id, []) if one.id not in notes]
        found[memory_id] = [one.id for one in staying if not pointers.is_index(one.key)]
    return found
