"""Qwen Code's stores: Claude Code's layout, but one for each worktree."""

import os

from lore_hooks import dirs, text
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
            # Two worktrees may have the same name, so the qualifier ends in a digest of the path.
            label = f"{os.path.basename(checkout)}-{text.digest(checkout)[:4]}"
            qualifier = "" if checkout == project.layout.root else label
            loaded_by = "qwen" if checkout == project.layout.top else None
            found.append(Store(NAME, folder, chosen_by, qualifier, loaded_by))
    return found
