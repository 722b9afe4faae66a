"""Other folders whose path gives the same slug, and so the same store."""

import os
from pathlib import Path

from lore_hooks.agents import slug
from lore_hooks.agents.claude_code import own_store
from lore_hooks.doctor.finding import Finding
from lore_hooks.git.layout import find_layout
from lore_hooks.project import Project
from lore_hooks.util import dirs

MAX_FOLDERS = 500


def find(project: Project) -> list[Finding]:
    root, store = project.layout.root, own_store.own_store(project).folder
    if store != own_store.folder_for(project, root):
        return []
    return [
        Finding(
            "shared",
            "another folder has the same store, so Claude Code mixes the two projects' notes",
            "Rename one of them, or set autoMemoryDirectory in its .claude/settings.local.json.",
            other,
            f"shares {store}",
        )
        for other in _spellings(slug.dashed(root))
        if other != root
        and find_layout(other).root == other
        and slug.capped(other) == slug.capped(root)
    ]


def _spellings(wanted: str) -> list[str]:
    """The existing folders with this slug. Only folders that could lead to one are opened."""
    found, pending = [], [Path(os.sep)]
    for _ in range(MAX_FOLDERS):
        if not pending:
            break
        for folder in dirs.subfolders(pending.pop()):
            spelled = slug.dashed(str(folder))
            if spelled == wanted:
                found.append(str(folder))
            elif wanted.startswith(spelled + "-"):
                pending.append(folder)
    return sorted(found)
