"""The stores that Claude Code's subagents keep in the working tree."""

import os
from pathlib import Path

from lore_hooks import dirs
from lore_hooks.project import Project
from lore_hooks.stores import claude_code, claude_config
from lore_hooks.stores.store import Store

NAME = claude_code.NAME
ENVIRONMENT: list[str] = []

_QUALIFIER_ENDINGS = {"agent-memory": "", "agent-memory-local": ".local"}


def stores(project: Project) -> list[Store]:
    found = []
    # This worktree comes first, so its copy of a tracked note is the one shown.
    for tree in dict.fromkeys([project.layout.top, *project.checkouts]):
        base = Path(tree, ".claude")
        if base == claude_config.folder(project.settings):
            continue  # The user's own agent-memory is about no project.
        for name, ending in _QUALIFIER_ENDINGS.items():
            for folder in dirs.subfolders(base / name):
                if not project.owns(tree):
                    break
                if not dirs.inside(os.path.realpath(folder), tree):
                    project.warn(f"skipped {folder}: a link that leaves the working tree")
                    continue
                qualifier = folder.name + ending
                found.append(Store(NAME, folder, "a subagent's store", qualifier, confined=True))
    return found
