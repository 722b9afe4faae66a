"""The repository that a request is about. Opening one writes nothing."""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.git import refs
from lore_hooks.git.commands import GitError
from lore_hooks.git.layout import Layout, find_layout, linked_worktrees
from lore_hooks.state import projects, settings
from lore_hooks.state.projects import Identity
from lore_hooks.util import dirs, spelling, text
from lore_hooks.util.errors import LoreError

# No system allows a longer path. The limit is needed because an agent's file can name anything.
MAX_PATH_LENGTH = 4096


class Limits(NamedTuple):
    """How long a request may wait for other processes, and how much text it may index."""

    # How long to wait for the mirror while the process that has locked it writes nothing.
    mirror_lock_seconds: float
    history_lock_seconds: float
    # The most text to index of one memory, or None for all of it.
    max_characters: int | None


# Indexing one long memory can hold the mirror's lock for seconds.
DEFAULT_LIMITS = Limits(mirror_lock_seconds=3.0, history_lock_seconds=5.0, max_characters=None)
# A hook has a time limit, and one memory cannot be indexed in batches, so it takes only the start.
HOOK_LIMITS = Limits(mirror_lock_seconds=0.5, history_lock_seconds=0.3, max_characters=100_000)


class MemoryFolder(NamedTuple):
    """A folder of memories that `--memories` names for one request."""

    path: str
    # Whether it takes the place of the person's own stores, or is read besides them.
    is_alone: bool


class Project:
    """A repository, with its settings and the warnings of one request.

    It lives for only that request, so nothing that it holds goes stale.
    """

    def __init__(
        self,
        layout: Layout,
        *,
        outbound: bool = False,
        limits: Limits = DEFAULT_LIMITS,
        read_only: bool = False,
        follows_links: bool = True,
        memory_folder: MemoryFolder | None = None,
    ) -> None:
        self.layout = layout
        self.root = Path(layout.root)
        self.top = Path(layout.top)
        self.settings = settings.load(layout.common_dir)
        # Every root and worktree that this repository is known to have had, the root first.
        current = [layout.root, layout.top, *linked_worktrees(layout)]
        self._checkouts_by_key: dict[str, list[str]] = {}
        distinct = []
        for checkout in current + projects.checkouts(layout):
            if not self.is_checkout(checkout):
                self._checkouts_by_key.setdefault(spelling.comparison_key(checkout), []).append(
                    checkout
                )
                distinct.append(checkout)
        self.checkouts = dict.fromkeys(distinct).keys()
        self.masked: bool = outbound and self.settings.secrets_mask
        self.limits = limits
        self.read_only = read_only
        # False for a linked project, whose own links do not count.
        self.follows_links = follows_links
        self.memory_folder = memory_folder
        self.warnings: list[str] = []
        self.dependencies: set[str] = set()
        self._identity: Identity | None = None

    @property
    def identity(self) -> Identity:
        if not self._identity:
            self._identity = projects.identify(self.layout)
        return self._identity

    def record_identity(self, *, has_memories: bool) -> None:
        """Save the project's id, and add it to the list of projects if it has memories."""
        projects.record_identity(self.layout, self.identity, has_memories=has_memories)
        is_listed = self.identity.is_listed or has_memories
        self._identity = Identity(self.identity.id, is_recorded=True, is_listed=is_listed)

    @property
    def id(self) -> str:
        """Return the id that names the mirror, the history, the cues and the mutes.

        A folder that is read alone has an id of its own. So it has its own mirror, and gives
        everyone the same answer, whatever cues and mutes they have.
        """
        if self.memory_folder and self.memory_folder.is_alone:
            return text.digest(f"{self.identity.id} folder")
        return self.identity.id

    @cached_property
    def branch(self) -> str | None:
        """Return the current branch, or None on a detached HEAD.

        If the branch cannot be read, it adds a warning and returns None.
        """
        try:
            return refs.current_branch(self.layout)
        except GitError as error:
            self.warn(f"the current branch is not known: {error}")
            return None

    @cached_property
    def default_branch(self) -> refs.DefaultBranch | None:
        """Return the default branch, or None if there is none.

        If the refs cannot be read, it adds a warning and returns None.
        """
        try:
            return refs.default_branch(self.layout)
        except GitError as error:
            self.warn(f"the default branch is not known: {error}")
            return None

    def warn(self, message: str) -> None:
        """Add a warning for the front end to show, unless it is already there."""
        if self.masked:
            message = masking.mask(message)
        if message not in self.warnings:
            self.warnings.append(message)

    def depends_on(self, *paths: str | Path) -> None:
        """Note paths that could bring the project another store, if they appeared or changed."""
        self.dependencies.update(map(str, paths))

    def owns(self, folder: str) -> bool:
        """Return whether work done in `folder`, which may be gone, was work on this repository."""
        if not os.path.isabs(folder) or "\0" in folder or len(folder) > MAX_PATH_LENGTH:
            return False
        folder = spelling.realpath(folder)
        checkout = self.checkout_of(folder)
        if not checkout:
            return False
        now = find_layout(folder)
        if spelling.is_same_path(now.root, self.layout.root):
            return True
        if not self.layout.common_dir:
            return False
        # It counts only if the checkout was removed and no other repository took its place.
        return not (now.has_git and dirs.is_inside(now.top, checkout))

    def is_checkout(self, folder: str) -> bool:
        """Return whether `folder` is or was the root or a worktree of this repository."""
        alike = self._checkouts_by_key.get(spelling.comparison_key(folder), [])
        return any(spelling.is_same_path(folder, checkout) for checkout in alike)

    def checkout_of(self, path: str) -> str | None:
        """Return the innermost checkout that holds `path`, or None.

        The result is spelled as it is in `path`, and symbolic links are not followed.
        """
        while not self.is_checkout(path):
            parent = os.path.dirname(path)
            if parent == path:
                return None
            path = parent
        return path

    def path_in_checkout(self, full: str) -> str | None:
        """Return git's name for an absolute path, or None if it is outside the repository."""
        full = os.path.join(spelling.realpath(os.path.dirname(full)), os.path.basename(full))
        checkout = self.checkout_of(full)
        if not checkout:
            return None
        return spelling.in_checkout(full, checkout)


def locate(path: str | os.PathLike[str] | None) -> Layout:
    """Return the layout of the repository around `path`, or around the working folder."""
    if path is None:
        try:
            return find_layout(os.getcwd())
        except OSError:
            raise LoreError(
                "the working folder no longer exists. Change folder, or name the project."
            ) from None
    folder = os.path.expanduser(path)
    if not os.path.exists(folder):
        raise LoreError(f"{folder} does not exist. Name a folder inside the project.")
    if not os.path.isdir(folder):
        raise LoreError(f"{folder} is not a folder. Name a folder inside the project.")
    # Ids and the names of stores are made from the spelling.
    return find_layout(spelling.as_stored(spelling.realpath(folder)))


def find_memory_folder(layout: Layout, name: str, *, is_alone: bool) -> MemoryFolder:
    """Return the folder that `--memories` names, or raise LoreError if it cannot be read.

    A relative name starts from the working folder, or else from the top of the working tree.
    """
    bases = (layout.start, layout.top)
    paths = [os.path.normpath(os.path.join(base, os.path.expanduser(name))) for base in bases]
    path = next(filter(os.path.lexists, paths), paths[0])
    if not name or not os.path.isdir(path):
        raise LoreError(f"--memories names {name!r}, which is not a folder. Correct the path.")
    # An absolute path may reach the working tree through a link, such as macOS's /tmp.
    is_in_tree = any(dirs.is_inside(os.path.realpath(up), layout.top) for up in Path(path).parents)
    if is_in_tree and not dirs.is_inside(os.path.realpath(path), layout.top):
        raise LoreError(f"--memories names {name!r}, a symbolic link that leaves the working tree.")
    if not os.access(path, os.R_OK | os.X_OK):
        raise LoreError(f"--memories names {name!r}, which cannot be read. Check its permissions.")
    return MemoryFolder(path, is_alone)


def open_project(
    path: str | os.PathLike[str] | None = None,
    *,
    outbound: bool = False,
    in_hook: bool = False,
    read_only: bool = False,
    memories: str | None = None,
) -> Project:
    """Return the project around `path`, or around the working folder.

    Pass `outbound` if a model may see the answer, so that secrets are masked. Pass `in_hook` to
    work within `HOOK_LIMITS`. With `read_only`, reading leaves every file as it is, lore's own
    included. `memories` names a folder to read in place of the person's own stores.
    """
    limits = HOOK_LIMITS if in_hook else DEFAULT_LIMITS
    layout = locate(path)
    folder = None if memories is None else find_memory_folder(layout, memories, is_alone=True)
    return Project(
        layout, outbound=outbound, limits=limits, read_only=read_only, memory_folder=folder
    )
