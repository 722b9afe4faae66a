"""Find a folder's repository, worktrees and canonical root, without starting a process.

The root follows Claude Code's rules, because it names the folder that holds the memories.
"""

import os
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

from dulwich.config import ConfigFile
from dulwich.objects import ZERO_SHA
from dulwich.refs import HEADREF, DictRefsContainer
from dulwich.repo import Repo, read_gitfile

from lore_hooks.util import files, spelling


@dataclass(frozen=True)
class Layout:
    """Where a folder's working tree, repository and project root are."""

    # The folder that the request came from.
    start: str
    # The top folder of this working tree.
    top: str
    # The folder that identifies the project. All worktrees of a repository share it.
    root: str
    # How the root was chosen, which `lore doctor` prints.
    how: str
    # Both are None if there is no usable repository.
    git_dir: str | None = None
    common_dir: str | None = None

    @property
    def has_git(self) -> bool:
        """Whether the top folder has a `.git`. A bare repository does not."""
        return os.path.lexists(os.path.join(self.top, ".git"))


def find_layout(folder: str) -> Layout:
    """Return the layout of the nearest repository at or above `folder`."""
    start = os.path.realpath(folder)
    top = _find_top(start)
    git_dir = _find_git_dir(top) if top else _as_bare_repository(start)
    how = "the nearest folder with a .git" if top else "the starting folder, with no .git above it"
    top = root = top or start
    if not git_dir:
        return Layout(start, top, root, how)
    with _FoldersOnlyRepo(git_dir) as repo:
        common_dir = os.path.realpath(repo.commondir())
        if _is_linked_worktree(repo, top):
            parent, name = os.path.split(common_dir)
            root = parent if name == ".git" else common_dir
            how = f"the repository that owns the worktree {top}"
    if not os.path.lexists(os.path.join(git_dir, "HEAD")):
        return Layout(start, top, root, how)
    return Layout(start, top, root, how, git_dir, common_dir)


def linked_worktrees(layout: Layout) -> list[str]:
    """Return the top folder of each linked worktree that git has on record."""
    if not layout.common_dir:
        return []
    try:
        with _FoldersOnlyRepo(layout.common_dir) as repo:
            _main, *linked = repo.worktrees.list()
    except (OSError, ValueError):
        return []
    return sorted(os.path.realpath(tree.path) for tree in linked if "\0" not in tree.path)


def read_config(layout: Layout) -> ConfigFile | None:
    """Return the repository's own git config, or None if it cannot be read."""
    if not layout.common_dir:
        return None
    try:
        data = files.read(os.path.join(layout.common_dir, "config"), files.ANY_SIZE)
        return ConfigFile.from_file(BytesIO(data))
    except (OSError, ValueError):
        return None


class _FoldersOnlyRepo(Repo):
    """A `Repo` that reads only the files that say where the repository's folders are.

    A plain `Repo` refuses extensions that git accepts, such as `partialClone`, and cannot list the
    worktrees when HEAD is unborn or in a reftable. The root must be right in those cases too.
    """

    def __init__(self, git_dir: str) -> None:
        super().__init__(controldir=git_dir)
        self.refs = DictRefsContainer({HEADREF: ZERO_SHA})

    def get_config(self) -> ConfigFile:
        return ConfigFile()

    def get_named_file(self, path: str | bytes, basedir: str | None = None) -> BinaryIO | None:
        if path not in ("commondir", "gitdir"):
            return None
        line = files.read_line(os.path.join(self.controldir(), os.fsdecode(path)))
        return BytesIO(os.fsencode(line)) if line and "\0" not in line else None


def _find_top(start: str) -> str | None:
    """Return the nearest folder at or above `start` that has a `.git`, or None."""
    # `Repo.discover` would stop at any folder that holds `objects/` and `refs/`.
    folder = start
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _as_bare_repository(folder: str) -> str | None:
    """Return the folder if it looks like a bare repository, or else None."""
    return folder if os.path.isdir(os.path.join(folder, "objects")) else None


def _find_git_dir(top: str) -> str | None:
    """Return the git directory. A `.git` is that directory itself, or a file that names it."""
    entry = os.path.join(top, ".git")
    if os.path.isdir(entry):
        return os.path.realpath(entry)
    try:
        # dulwich decodes the path as UTF-8, which it need not be. Latin-1 passes every byte on.
        data = files.read(entry).decode("latin-1").encode()
        target = read_gitfile(BytesIO(data)).encode("latin-1").strip()
        return os.path.realpath(os.path.join(top, os.fsdecode(target)))
    except (OSError, ValueError):
        return None


def _is_linked_worktree(repo: Repo, top: str) -> bool:
    """Return whether `top` and its repository each name the other.

    Without the pointer back, any folder could claim another repository's memories.
    """
    entry = os.path.join(top, ".git")
    pointer_back = repo.get_named_file("gitdir")
    if not pointer_back or not os.path.isfile(entry):
        return False
    git_dir = repo.controldir()
    named = os.path.realpath(os.path.join(git_dir, os.fsdecode(pointer_back.read())))
    worktrees = os.path.join(os.path.realpath(repo.commondir()), "worktrees")
    # On macOS, git records a path in the letter case in which it was typed.
    return spelling.is_same_path(named, entry) and spelling.is_same_path(
        os.path.dirname(git_dir), worktrees
    )
