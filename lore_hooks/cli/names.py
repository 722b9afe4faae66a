"""Shell completion for the NAME of a memory."""

import click

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.util.errors import LoreError


def complete_name(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    try:
        found = recall.memories(open_project(ctx.params.get("path")))
    except (LoreError, OSError):
        return []
    stems = [memory.stem for memory in found]
    return [stem for stem in stems if stem.startswith(incomplete) and stem.isprintable()]
