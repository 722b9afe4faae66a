"""The rules for a store in a working tree, whose files a clone may have brought."""

import os
from pathlib import Path

from lore_hooks.agents import trust
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs


def admit(project: Project, store: Store) -> Store | None:
    """The store as it may be read, or None if it may not."""
    if store.is_admitted or not project.layout.has_git:
        return store
    if not store.confined and not _is_in_a_working_tree(project, store.folder):
        return store
    if not trust.is_trusted(project):
        trust.warn(project, f"the memories in {store.folder}")
        return None
    return store._replace(confined=True)


def _is_in_a_working_tree(project: Project, folder: Path) -> bool:
    home = os.path.realpath(dirs.home())
    # The unresolved path counts too: a link that came with the clone could lead anywhere.
    for path in {str(folder), os.path.realpath(folder)}:
        for tree in (path, *map(str, Path(path).parents)):
            # A dotfiles repository holds the whole home folder, and the agents' folders with it.
            if project.is_checkout(tree) and not dirs.inside(home, tree) and project.owns(tree):
                return True
    return False
