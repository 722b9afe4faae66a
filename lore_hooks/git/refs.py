"""The current branch and other refs. Like `layout`, it is light enough for idle hooks."""

import os

from lore_hooks.git.layout import Layout
from lore_hooks.util import files

_MAX_SYMBOLIC_DEPTH = 5


def _read(layout: Layout, name: str) -> str:
    shared = name.startswith("refs/")
    folder = layout.git_dir
    if shared:
        folder = layout.common_dir
    if not folder:
        return ""
    if os.path.isdir(os.path.join(folder, "reftable")):
        from lore_hooks.git import reftable

        return reftable.lookup(folder, name)
    value = files.read_line(os.path.join(folder, name))
    if value or not shared:
        return value
    from lore_hooks.git import packed_refs

    return packed_refs.lookup(folder, name)


def _target(value: str, prefix: str) -> str | None:
    opening = "ref: " + prefix
    if not value.startswith(opening):
        return None
    return value.removeprefix(opening)


def resolve(layout: Layout, name: str) -> bytes | None:
    """The object id of a full ref name, or None if it does not exist (yet)."""
    for _ in range(_MAX_SYMBOLIC_DEPTH):
        value = _read(layout, name)
        target = _target(value, "")
        if not target:
            return value.encode() or None
        name = target
    return None


def current_branch(layout: Layout) -> str | None:
    """None on a detached HEAD, which includes the steps of a rebase or a bisect."""
    return _target(_read(layout, "HEAD"), "refs/heads/")


def default_branch(layout: Layout) -> str | None:
    name, _ = default_branch_and_tips(layout)
    return name


def default_branch_and_tips(layout: Layout) -> tuple[str | None, list[bytes]]:
    """The default branch, and where it is: here, and on the remote that names it."""
    remotes = _remotes(layout)
    for remote in remotes:
        folder = f"refs/remotes/{remote}/"
        name = _target(_read(layout, folder + "HEAD"), folder)
        if not name:
            continue
        tips = _existing(layout, [f"refs/heads/{name}", folder + name])
        # A remote's HEAD outlives a branch that was renamed there.
        if tips:
            return name, tips
    for name in ("main", "master"):
        here = _existing(layout, [f"refs/heads/{name}"])
        there = _existing(layout, [f"refs/remotes/{remote}/{name}" for remote in remotes])
        if here or there:
            return name, here + there[:1]
    return None, []


def _existing(layout: Layout, names: list[str]) -> list[bytes]:
    commits = [resolve(layout, name) for name in names]
    return [commit for commit in commits if commit]


def _remotes(layout: Layout) -> list[str]:
    """origin, then the remotes in the order of the config file, then any that only have refs."""
    if not layout.common_dir:
        return []
    names = ["origin"]
    for line in files.read_line(os.path.join(layout.common_dir, "config")).splitlines():
        section, _, rest = line.partition('"')
        if section.strip().lower() == "[remote":
            names.append(rest.partition('"')[0])
    folder = os.path.join(layout.common_dir, "refs", "remotes")
    if os.path.isdir(folder) and os.access(folder, os.R_OK):
        names += sorted(os.listdir(folder))
    return [name for name in dict.fromkeys(names) if "\0" not in name]


def is_replaying(layout: Layout) -> bool:
    """Whether a merge, a rebase or a cherry-pick is under way."""
    names = ("MERGE_HEAD", "rebase-merge", "rebase-apply")
    if any(os.path.exists(f"{layout.git_dir}/{name}") for name in names):
        return True
    return bool(_read(layout, "CHERRY_PICK_HEAD"))
