"""The repository that a request is about."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.git.layout import Layout, find_layout, linked_worktrees
from lore_hooks.state import settings, tables
from lore_hooks.util import dirs, spelling
from lore_hooks.util.errors import LoreError

# No system has a longer path, and an agent's file can name anything.
MAX_PATH_LENGTH = 4096


class Project(NamedTuple):
    layout: Layout
    settings: dict[str, Any]
    # Every root and worktree that lore has seen this repository have, the current root first.
    checkouts: Collection[str]
    # Whether secrets are hidden in what is read through this project.
    masked: bool
    warnings: list[str]
    # Answers that cost much to work out. A project lives for one request, so none goes stale.
    cache: dict[str, Any]
    # A hook has a time limit, so it waits less for others and reads only the start of a long note.
    in_hook: bool

    @property
    def root(self) -> Path:
        return Path(self.layout.root)

    @property
    def top(self) -> Path:
        return Path(self.layout.top)

    def warn(self, message: str) -> None:
        if self.masked:
            from lore_hooks.util.masking import mask

            message = mask(message)
        if message not in self.warnings:
            self.warnings.append(message)

    def owns(self, folder: str) -> bool:
        """Whether work done in `folder`, which may be gone by now, was work on this repository."""
        if not os.path.isabs(folder) or "\0" in folder or len(folder) > MAX_PATH_LENGTH:
            return False
        folder = os.path.realpath(folder)
        checkout = self.checkout_of(folder)
        if not checkout:
            return False
        now = find_layout(folder)
        if now.root == self.layout.root:
            return True
        if not self.layout.common_dir:
            return False
        # It counts only if the checkout was removed and no other repository took its place.
        return not (now.has_git and dirs.inside(now.top, checkout))

    def checkout_of(self, path: str) -> str | None:
        """The innermost checkout that holds `path`, going by its spelling alone."""
        while path not in self.checkouts:
            parent = os.path.dirname(path)
            if parent == path:
                return None
            path = parent
        return path


def locate(path: str | os.PathLike[str] | None) -> Layout:
    """The layout around `path`, or around the working folder."""
    if path is None:
        try:
            return find_layout(os.getcwd())
        except OSError:
            raise LoreError(
                "the working folder no longer exists. Change folder, or name the project."
            ) from None
    folder = os.path.expanduser(path)
    if not os.path.isdir(folder):
        problem = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise LoreError(f"{folder} {problem}. Name a folder inside the project.")
    return find_layout(folder)


def open_project(
    path: str | os.PathLike[str] | None = None, *, outbound: bool = False, in_hook: bool = False
) -> Project:
    """`outbound` says that a model may see the answer, so secrets are masked."""
    layout = locate(path)
    values = settings.load(layout.common_dir)
    # They are recorded as UTF-8, so that they mean the same in every locale.
    known = dict.fromkeys(map(spelling.to_path, tables.read(layout.common_dir, "checkouts")), "")
    current = dict.fromkeys([layout.root, layout.top, *linked_worktrees(layout)], "")
    new = {spelling.to_text(path): "" for path in current if path not in known}
    tables.add(layout.common_dir, "checkouts", new)
    masked = outbound and values["secrets.mask"]
    return Project(layout, values, (current | known).keys(), masked, [], {}, in_hook)
