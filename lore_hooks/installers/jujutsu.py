"""Recognise a Jujutsu workspace, and find the one that holds its repository."""

import os
from pathlib import Path

from lore_hooks.git.layout import Layout
from lore_hooks.util import files

NO_HOOKS = (
    "Jujutsu (jj) runs no git hooks, so its commands show no memories. "
    "Use `lore relevant` or `lore list` instead."
)


def workspace(layout: Layout) -> Path | None:
    """Return the top of the Jujutsu workspace around the starting folder, if there is one."""
    start = Path(layout.start)
    for folder in (start, *start.parents):
        if os.path.exists(folder / ".jj/repo"):
            return folder
        if os.path.lexists(folder / ".git"):
            break
    return None


def first_workspace(layout: Layout) -> Path | None:
    """Return the first workspace, if the starting folder is in one that was added later."""
    top = workspace(layout)
    if not top:
        return None
    # In the first workspace `.jj/repo` is a folder. In the others it is a file that names it.
    named = files.read_line(top / ".jj/repo")
    if not named or "\0" in named:
        return None
    repository = Path(os.path.realpath(top / ".jj" / named))
    if repository.parts[-2:] != (".jj", "repo") or not os.path.isdir(repository):
        return None
    return repository.parent.parent
