"""The stores that Claude Code's subagents keep in the working tree."""

import os
from pathlib import Path

from lore_hooks.agents import in_tree
from lore_hooks.agents.claude_code import config, own_store
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs

SOURCE = own_store.SOURCE

_QUALIFIER_ENDINGS = {"agent-memory": "", "agent-memory-local": ".local"}


def stores(project: Project) -> list[Store]:
    found = []
    config_folder = config.folder(project.settings)
    for tree in project.checkouts:
        base = Path(tree, ".claude")
        if base == config_folder:
            continue  # The user's own agent-memory is about no project.
        if not os.path.isdir(base) or not project.owns(tree):
            continue
        for name, ending in _QUALIFIER_ENDINGS.items():
            for folder in dirs.subfolders(base / name):
                if not dirs.inside(os.path.realpath(folder), tree):
                    project.warn(f"skipped {folder}: a link that leaves the working tree")
                    continue
                agent = folder.name + ending
                store = Store(SOURCE, folder, "a subagent's store", agent, confined=True)
                found.append(in_tree.as_tracked(project, tree, store))
    return found
