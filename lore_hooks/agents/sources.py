"""The agents whose memories lore reads.

A source is a module with `NAME` (its `source_tool`), `ENVIRONMENT` (the variables that move
its files) and `stores(project)`. Where two stores have the same id, the earlier one wins.
"""

import os
from importlib import import_module
from pathlib import Path

from lore_hooks.agents import trust
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs

_MODULES = ["claude_code.own_store", "claude_code.subagents", "codex", "gemini", "qwen"]

SOURCES = [import_module(f"lore_hooks.agents.{name}") for name in _MODULES]
NAMES: list[str] = list(dict.fromkeys(source.NAME for source in SOURCES))
ENVIRONMENT: list[str] = [name for source in SOURCES for name in source.ENVIRONMENT]


def find_stores(project: Project) -> list[Store]:
    """The stores that may be read. Only Claude Code's own is listed if it does not exist."""
    found: list[Store] = []
    for source in SOURCES:
        if source.NAME not in project.settings["sources.off"]:
            found += source.stores(project)
    admitted = [admit(project, store) for store in found]
    return [store for store in admitted if store]


def admit(project: Project, store: Store) -> Store | None:
    """Apply the rules for a store in a working tree, whose files a clone may have brought."""
    if not project.layout.has_git:
        return store
    if not store.confined and not _is_in_a_working_tree(project, store.folder):
        return store
    if not trust.is_trusted(project):
        trust.warn(project, f"the memories in {store.folder}")
        return None
    return store._replace(confined=True)


def _is_in_a_working_tree(project: Project, folder: Path) -> bool:
    home = os.path.realpath(dirs.home())
    # By its spelling too, or a link that came with the clone could lead the store anywhere.
    for path in {str(folder), os.path.realpath(folder)}:
        for tree in (path, *map(str, Path(path).parents)):
            # A dotfiles repository holds the whole home folder, and the agents' folders with it.
            if tree in project.checkouts and not dirs.inside(home, tree) and project.owns(tree):
                return True
    return False
