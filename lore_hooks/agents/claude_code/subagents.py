"""The stores that Claude Code's subagents keep in the working tree."""

import os
from pathlib import Path

from lore_hooks.agents import slug
from lore_hooks.agents.claude_code import config, own_store
from lore_hooks.memories.store import Note, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling, text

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
                found.append(_store(project, tree, folder, folder.name + ending))
    return found


def _store(project: Project, tree: str, folder: Path, agent: str) -> Store:
    def parse(key: str, source: str) -> Note | None:
        from lore_hooks.memories import parser

        # A tracked note is in every worktree, and is one memory as long as it is the same.
        note = parser.parse(key, source)
        if note is None:
            return None
        place = spelling.to_text(f"{agent}/{key}")
        return note._replace(duplicate_key=text.digest(f"{place}\0{source}"))

    qualifier = agent
    if tree != project.layout.root:
        qualifier += f"+{slug.worktree_label(tree)}"
    return Store(SOURCE, folder, "a subagent's store", qualifier, parser=parse, confined=True)
