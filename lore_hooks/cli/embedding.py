"""Embed a project's notes, with a progress bar."""

import sys
from pathlib import Path

import click

from lore_hooks import recall
from lore_hooks.project import Project
from lore_hooks.semantic import location
from lore_hooks.semantic.similarity import Embedded
from lore_hooks.util.errors import LoreError


def embed_all(project: Project, folder: Path) -> int:
    """Returns how many notes the project has."""
    embedded = Embedded(project, folder, recall.memories(project))
    if embedded.waiting:
        length = len(embedded.waiting)
        with click.progressbar(
            length=length, label="Embedding notes", show_pos=True, file=sys.stderr
        ) as bar:
            for count in embedded.catch_up():
                bar.update(count)
        recall.drop_old_vectors(project)
    if not embedded.is_kept:
        raise LoreError(
            f"the notes are not embedded: {location.vectors(project)} cannot be written"
        )
    return embedded.total
