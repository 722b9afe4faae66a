"""The current branch and other refs. Like `layout`, it is light enough for idle hooks."""

import os

from lore_hooks import files
from lore_hooks.git.layout import Layout

_MAX_SYMBOLIC_DEPTH = 5


def _read(layout: Layout, name: str) -> str:
    shared = name.startswith("refs/")
    folder = layout.common_dir if shared else layout.git_dir
    if not folder:
        return ""
    if os.path.isdir(os.path.join(folder, "reftable")):
        from lore_hooks.git import reftable

        return reftable.lookup(folder, name)
    value = files.read_line(os.path.join(folder, name))
    if value or not shared:
        return value
    if layout.packed_refs is None:
        from dulwich.refs import DiskRefsContainer

        layout.packed_refs = dict(DiskRefsContainer(folder).get_packed_refs().items())
    return layout.packed_refs.get(os.fsencode(name), b"").decode()


def _target(value: str, prefix: str) -> str | None:
    opening = "ref: " + prefix
    return value.removeprefix(opening) if value.startswith(opening) else None


def resolve(layout: Layout, name: str) -> bytes | None:
    """The object id of a full ref name, or None if it does not exist (yet)."""
    for _ in range(_MAX_SYMBOLIC_DEPTH):
        value = _read(layout, name)
        if not (target := _target(value, "")):
            return value.encode() or None
        name = target
    return None


def current_branch(layout: Layout) -> str | None:
    """None on a detached HEAD, which includes the steps of a rebase or a bisect."""
    return _target(_read(layout, "HEAD"), "refs/heads/")


def default_branch(layout: Layout) -> str | None:
    if name := _target(_read(layout, "refs/remotes/origin/HEAD"), "refs/remotes/origin/"):
        return name
    return next((name for name in ("main", "master") if tips(layout, name)), None)


def tips(layout: Layout, branch: str) -> list[bytes]:
    """Where a branch is, here and on origin."""
    names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
    return [commit for name in names if (commit := resolve(layout, name))]


def is_replaying(layout: Layout) -> bool:
    """Whether a merge, a rebase or a cherry-pick is under way."""
    names = ("MERGE_HEAD", "rebase-merge", "rebase-apply")
    if any(os.path.exists(f"{layout.git_dir}/{name}") for name in names):
        return True
    return bool(_read(layout, "CHERRY_PICK_HEAD"))
