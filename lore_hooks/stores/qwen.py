"""Qwen Code's stores: Claude Code's layout, but one for each worktree."""

import os

from lore_hooks import dirs
from lore_hooks.project import Project
from lore_hooks.stores import slug
from lore_hooks.stores.store import Store

NAME = "qwen-code"
ENVIRONMENT = ["QWEN_CODE_MEMORY_BASE_DIR", "QWEN_RUNTIME_DIR", "QWEN_HOME"]


def stores(project: Project) -> list[Store]:
    base = dirs.from_environment(*ENVIRONMENT) or dirs.home() / ".qwen"
    chosen_by = next((name for name in ENVIRONMENT if os.environ.get(name)), "the default")
    found = []
    for checkout in project.checkouts:
        folder = base / "projects" / slug.dashed(checkout) / "memory"
        if os.path.isdir(folder) and project.owns(checkout):
            qualifier = "" if checkout == project.layout.root else slug.worktree_label(checkout)
            loaded_by = "qwen" if checkout == project.layout.top else None
            found.append(Store(NAME, folder, chosen_by, qualifier, loaded_by))
    return found
