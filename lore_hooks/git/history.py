"""Which files the history of HEAD shows to be deleted or moved."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

from lore_hooks.git import commits, ignore, refs
from lore_hooks.git.commits import MAX_COMMITS
from lore_hooks.git.deletions import Difference, Trees
from lore_hooks.git.layout import Layout
from lore_hooks.git.objects import open_objects
from lore_hooks.git.renames import Renames, UnknownError
from lore_hooks.util import files

# A history of very wide commits, or of very large folders, is cut before MAX_COMMITS.
MAX_TREES = 25_000
MAX_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class Removal:
    path: str
    commit: str
    moved_to: str | None = None
    may_have_moved: bool = False


def suffixes(path: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _ways_to_mention(path: str) -> list[str]:
    """A file name without a folder is too vague, unless the file is in the top folder."""
    if "/" not in path:
        return [path]
    return suffixes(path)[:-1]


def is_ignored(layout: Layout, path: str) -> bool:
    """Whether the top `.gitignore` covers the path. Such a file may be in use though untracked."""
    rules = files.read_if_present(os.path.join(layout.top, ".gitignore")) or b""
    return ignore.matches(os.fsdecode(rules), path)


def removals(layout: Layout, mentions: Collection[str]) -> tuple[dict[str, Removal], list[str]]:
    """The mentions that fit a removed file and no present one, and what was left unchecked."""
    with open_objects(layout) as objects:
        head = refs.resolve(layout, "HEAD")
        if not head or not mentions:
            return {}, []
        newer = commits.read(objects, head)
        present = set(Trees(objects).compare(b"", newer.tree).added)
        missing = set(mentions)
        for path in present:
            missing.difference_update(suffixes(path))
        trees = Trees(objects)
        renames = Renames(objects)
        found: dict[str, Removal] = {}
        cuts = []
        # For each path, its oldest deletion so far.
        deleted_in: dict[str, Difference] = {}
        count = 0
        while missing and newer.parents:
            if count >= MAX_COMMITS or trees.trees_read > MAX_TREES or trees.bytes_read > MAX_BYTES:
                cuts.append(f"only the newest {count:,} commits were read")
                break
            try:
                older = commits.read(objects, newer.parents[0])
            except KeyError:  # The edge of a shallow clone.
                break
            change = trees.compare(older.tree, newer.tree)
            deleted_in.update(dict.fromkeys(change.deleted, change))
            for path in sorted(change.deleted):
                for mention in missing.intersection(_ways_to_mention(path)):
                    missing.remove(mention)
                    removal = Removal(path, newer.id.decode()[:7])
                    try:
                        moved_to = _destination(renames, path, deleted_in, present)
                        found[mention] = replace(removal, moved_to=moved_to)
                    except UnknownError:
                        found[mention] = replace(removal, may_have_moved=True)
            newer = older
            count += 1
        if renames.was_cut:
            cuts.append("there were too many files to compare, so some moves were not followed")
        return found, cuts


def _destination(
    renames: Renames, path: str, deleted_in: dict[str, Difference], present: set[str]
) -> str | None:
    """Follow renames to where the file is today."""
    visited = set()
    while path not in present:
        if path in visited or path not in deleted_in:
            return None
        visited.add(path)
        path = renames.new_path(deleted_in[path], path) or path
    return path
