"""Read the current branch, the default branch and other refs.

dulwich reads them where it is known to be right. Elsewhere git is asked, so any function here can
raise a GitError.
"""

import os
from pathlib import Path
from typing import NamedTuple

from dulwich.config import ConfigFile
from dulwich.errors import PackedRefsException
from dulwich.refs import SYMREF, DiskRefsContainer, Ref, SymrefLoop

from lore_hooks.git import commands, remotes
from lore_hooks.git.layout import Layout, read_config
from lore_hooks.util import dirs

# dulwich parses all of `packed-refs` to find one ref, which takes 50 ms for a file of this size.
MAX_PACKED_REFS_BYTES = 1024 * 1024

_DAMAGED_REF_ERRORS = (OSError, StopIteration, ValueError, PackedRefsException, SymrefLoop)


class DefaultBranch(NamedTuple):
    name: str
    # The commits at the tips of the local branch and of its remote-tracking branch, if they exist.
    tips: list[str]


def head(layout: Layout) -> str | None:
    """Return the id of HEAD's commit, or None before the first one."""
    return _Refs(layout).resolve("HEAD")


def current_branch(layout: Layout) -> str | None:
    """Return the branch's name, or None on a detached HEAD, as during a rebase or a bisect."""
    return _Refs(layout).target("HEAD", "refs/heads/")


def default_branch(layout: Layout) -> DefaultBranch | None:
    """Return the branch that a remote's HEAD names, or else main, or else master."""
    refs = _Refs(layout)
    configured = remotes.names(refs.config or ConfigFile())
    fetched = [path.name for path in dirs.subfolders(Path(f"{layout.common_dir}/refs/remotes"))]
    names = dict.fromkeys(["origin", *configured, *fetched])
    folders = [f"refs/remotes/{remote}/" for remote in names if "\0" not in remote]
    for folder in folders:
        name = refs.target(folder + "HEAD", folder)
        # A remote's HEAD outlives a branch that was renamed there.
        if name and (tips := refs.resolve_existing([f"refs/heads/{name}", folder + name])):
            return DefaultBranch(name, tips)
    for name in ("main", "master"):
        local = refs.resolve_existing([f"refs/heads/{name}"])
        remote = refs.resolve_existing([folder + name for folder in folders])
        if local or remote:
            return DefaultBranch(name, local + remote[:1])
    return None


def is_merging_or_rebasing(layout: Layout) -> bool:
    """Return whether a merge, a rebase or a cherry-pick is under way."""
    names = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")
    if any(os.path.exists(f"{layout.git_dir}/{name}") for name in names):
        return True
    # In a reftable, CHERRY_PICK_HEAD is not a file.
    return not _has_ref_files(read_config(layout)) and bool(
        commands.resolve(layout, "CHERRY_PICK_HEAD")
    )


class _Refs:
    """Reads one repository's refs, through dulwich where possible and otherwise through git."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.config = read_config(layout)
        self._files = None
        # dulwich misses refs in a large reftable, and knows no other storage.
        if layout.common_dir and _has_ref_files(self.config):
            self._files = DiskRefsContainer(layout.common_dir, layout.git_dir)

    def target(self, name: str, prefix: str) -> str | None:
        """Return what follows `prefix` in the ref that the symbolic ref `name` points to."""
        if not self._layout.git_dir:
            return None
        ref = Ref(os.fsencode(name))
        # dulwich follows a symbolic link, and so takes such a HEAD for a detached one.
        if self._files is None or os.path.islink(self._files.refpath(ref)):
            target = commands.get_symbolic_ref(self._layout, name) or ""
        else:
            value = self._files.read_loose_ref(ref) or b""
            target = os.fsdecode(value.partition(SYMREF)[2].strip())
        return target.removeprefix(prefix) if target.startswith(prefix) else None

    def resolve(self, name: str) -> str | None:
        """Return the object id of the ref `name`, or None if it does not exist."""
        if not self._layout.git_dir:
            return None
        ref = Ref(os.fsencode(name))
        if (
            self._files is None
            or os.path.islink(self._files.refpath(ref))
            or self._has_large_packed_refs()
        ):
            return commands.resolve(self._layout, name)
        try:
            return self._files[ref].decode()
        except KeyError:
            return None
        except _DAMAGED_REF_ERRORS:
            return commands.resolve(self._layout, name)

    def resolve_existing(self, names: list[str]) -> list[str]:
        """Return the object ids of those of the refs that exist."""
        return [commit for name in names if (commit := self.resolve(name))]

    def _has_large_packed_refs(self) -> bool:
        packed = Path(f"{self._layout.common_dir}/packed-refs")
        return packed.is_file() and packed.stat().st_size > MAX_PACKED_REFS_BYTES


def _has_ref_files(config: ConfigFile | None) -> bool:
    """Return whether the repository keeps its refs in files, rather than in a reftable."""
    if config is None:
        return False
    try:
        return config.get(b"extensions", b"refStorage") == b"files"
    except KeyError:
        return True
