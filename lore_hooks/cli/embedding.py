"""Embed a project's notes, with a progress bar."""

import sys

import click

from lore_hooks import recall
from lore_hooks.project import Project
from lore_hooks.semantic.notes import Embedded


def embed_all(project: Project) -> int:
    """Returns how many notes the project has."""
    embedded = Embedded(project, recall.memories(project))
    if embedded.waiting:
        length = len(embedded.waiting)
        with click.progressbar(
            length=length, label="Embedding notes", show_pos=True, file=sys.stderr
        ) as bar:
            for count in embedded.catch_up():
                bar.update(count)
        recall.drop_old_vectors(project)
    return embedded.total
