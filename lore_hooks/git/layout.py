"""Where a folder's repository is, by Claude Code's rules.

Idle hooks stop after this module, so it does without pathlib and dataclasses, which would
double their start-up time. It opens no `Repo`: dulwich refuses some that git accepts.
"""

import os

from lore_hooks.util import files

_GITFILE_OPENING = b"gitdir: "


class Layout:
    def __init__(self, start: str, top: str, root: str, git_dir: str | None, how: str) -> None:
        self.start = start
        # The top of this working tree, and the folder that all its worktrees count as.
        self.top = top
        self.root = root
        self.how = how
        self.has_git = os.path.lexists(os.path.join(top, ".git"))
        self.git_dir: str | None = None
        self.common_dir: str | None = None
        if git_dir and os.path.lexists(os.path.join(git_dir, "HEAD")):
            self.git_dir = git_dir
            self.common_dir = _follow(git_dir, "commondir") or git_dir


def find_layout(folder: str) -> Layout:
    start = os.path.realpath(folder)
    top = start
    while not os.path.exists(os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return _without_working_tree(start)
        top = os.path.dirname(top)
    entry = os.path.join(top, ".git")
    git_dir = _git_dir(entry)
    if git_dir and os.path.isfile(entry):
        root = _main_checkout(entry, git_dir)
        if root:
            return Layout(start, top, root, git_dir, f"the repository that owns the worktree {top}")
    return Layout(start, top, top, git_dir, "the nearest folder with a .git")


def _without_working_tree(start: str) -> Layout:
    """A bare repository, or a folder that is in no repository."""
    git_dir = None
    if os.path.isdir(os.path.join(start, "objects")):
        git_dir = start
    return Layout(start, start, start, git_dir, "the starting folder, with no .git above it")


def linked_worktrees(layout: Layout) -> list[str]:
    """The top folder of each worktree that git has on record."""
    if not layout.common_dir:
        return []
    folder = os.path.join(layout.common_dir, "worktrees")
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    entries = (_follow(os.path.join(folder, name), "gitdir") for name in names)
    return [os.path.dirname(entry) for entry in entries if entry]


def _git_dir(entry: str) -> str | None:
    """A `.git` is the git directory itself, or a file that names it."""
    if os.path.isdir(entry):
        return os.path.realpath(entry)
    return _read_gitfile(entry)


def _read_gitfile(entry: str) -> str | None:
    """dulwich can read one too, but importing it takes longer than a whole idle hook."""
    try:
        data = files.read(entry)
        if not data.startswith(_GITFILE_OPENING):
            return None
        target = os.fsdecode(data.removeprefix(_GITFILE_OPENING).strip())
        return os.path.realpath(os.path.join(os.path.dirname(entry), target))
    except (OSError, ValueError):
        return None


def _follow(folder: str, name: str) -> str | None:
    """The path that a control file holds, which may be relative to its folder."""
    target = files.read_line(os.path.join(folder, name))
    if not target or "\0" in target:
        return None
    return os.path.realpath(os.path.join(folder, target))


def _main_checkout(entry: str, git_dir: str) -> str | None:
    common = _follow(git_dir, "commondir")
    if not common or not _is_same(os.path.dirname(git_dir), os.path.join(common, "worktrees")):
        return None
    # Without the link back, any folder could claim another repository's memories.
    back = _follow(git_dir, "gitdir")
    if not back or not _is_same(back, entry):
        return None
    if os.path.basename(common) == ".git":
        return os.path.dirname(common)
    return common


def _is_same(one: str, other: str) -> bool:
    if one == other:
        return True
    # On macOS, git records a path in the letter case in which it was typed.
    from lore_hooks.util import spelling

    return spelling.same(one, other)
