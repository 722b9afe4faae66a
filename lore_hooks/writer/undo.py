"""Make sure of a memory's old text before lore replaces it."""

import os
import shlex
from contextlib import suppress

from lore_hooks import recall
from lore_hooks.git.layout import find_layout
from lore_hooks.history import database, location, versions
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import copies, index


def keep(project: Project, store: Store, file_name: str, data: bytes) -> str:
    """Returns the command that brings it back. Where the history cannot, a copy does."""
    old_index = index.check(store)
    key = text.from_file_name(file_name[:-3])
    if _is_in_history(project, store.prefix + key, data):
        return command(project, key, store.prefix)
    return copies.keep(project, store, file_name, data, old_index)


def _is_in_history(project: Project, memory_id: str, data: bytes) -> bool:
    if not project.settings["history.days"]:
        return False
    recall.refresh(project)
    with suppress(OSError, LoreError), database.opened(project) as db:
        last = versions.latest(db, memory_id)
        return last is not None and last.replaced is None and versions.data(db, last) == data
    return False


def mark_forgotten(project: Project, memory_id: str) -> None:
    """So that `lore restore --deleted` leaves it out."""
    if not location.exists(project):
        return
    with suppress(OSError, LoreError), database.opened(project) as db:
        last = versions.latest(db, memory_id)
        if last:
            versions.mark_forgotten(db, last)


def command(project: Project, key: str, prefix: str = "") -> str:
    name = key
    # Otherwise it would be taken for an option, or for a copy.
    if key.startswith("-") or key.lower().endswith(".md"):
        name = prefix + key
    return shlex.join(["lore", "restore", name, *project_option(project)])


def project_option(project: Project) -> list[str]:
    """What a command needs to reach this project from the working folder."""
    if _is_here(project):
        return []
    return ["--project", project.layout.top]


def _is_here(project: Project) -> bool:
    try:
        return find_layout(os.getcwd()).root == project.layout.root
    except OSError:
        return False
