"""Stores that an agent keeps in the working tree, where git may track them."""

import os
from pathlib import Path

from lore_hooks.agents import slug, trust
from lore_hooks.memories.store import Note, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling, text


def find(project: Project, tree: str, store: Store) -> list[Store]:
    """The store as it is read for the working tree `tree`, if it is there."""
    if not os.path.isdir(store.folder) or not project.owns(tree):
        return []
    if dirs.inside(store.folder, tree):
        if not dirs.inside(os.path.realpath(store.folder), tree):
            project.warn(f"skipped {store.folder}: a link that leaves the working tree")
            return []
        # Agents make the folder before they have a note, which is no reason to ask for trust.
        if _is_empty(store.folder) and not trust.is_trusted(project):
            return []
        store = store._replace(confined=True)
    return [as_tracked(project, tree, store)]


def as_tracked(project: Project, tree: str, store: Store) -> Store:
    """With ids that name the worktree, and a parser that knows a note's copies in the others."""

    def parse(key: str, source: str) -> Note | None:
        from lore_hooks.memories import parser

        # A tracked note is in every worktree, and is one memory as long as it is the same.
        note = parser.parse(key, source)
        if note is None:
            return None
        place = spelling.to_text(f"{store.qualifier}/{key}")
        return note._replace(duplicate_key=text.digest(f"{place}\0{source}"))

    qualifier = store.qualifier
    if tree != project.layout.root:
        qualifier = "+".join(filter(None, [qualifier, slug.worktree_label(tree)]))
    return store._replace(qualifier=qualifier, parser=parse)


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not any(entries)
    except OSError:
        return False
