"""Which files the history of HEAD shows to be deleted or moved."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

from dulwich.object_store import iter_tree_contents
from dulwich.objects import Commit

from lore_hooks.git import ignore, refs, renames
from lore_hooks.git.layout import Layout
from lore_hooks.git.objects import MAX_COMMITS, Objects, commit, diff, open_objects
from lore_hooks.util import files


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


def removals(layout: Layout, mentions: Collection[str]) -> tuple[dict[str, Removal], bool]:
    """The mentions that fit a removed file and no present one, and whether the walk was cut."""
    with open_objects(layout) as objects:
        head = refs.resolve(layout, "HEAD")
        if not head:
            return {}, False
        newer = commit(objects, head)
        present = {os.fsdecode(entry.path) for entry in iter_tree_contents(objects, newer.tree)}
        missing = set(mentions)
        for path in present:
            missing.difference_update(suffixes(path))
        found: dict[str, Removal] = {}
        deleted_in: dict[str, list[tuple[Commit, Commit]]] = {}
        for _ in range(MAX_COMMITS):
            if not missing or not newer.parents or newer.parents[0] not in objects:
                return found, False
            older = commit(objects, newer.parents[0])
            for name, _, blob in diff(objects, older.tree, newer.tree):
                if blob is not None:
                    continue
                path = os.fsdecode(name)
                deleted_in.setdefault(path, []).append((older, newer))
                for mention in missing.intersection(_ways_to_mention(path)):
                    missing.remove(mention)
                    removal = Removal(path, newer.id.decode()[:7])
                    try:
                        moved_to = _destination(objects, path, deleted_in, present)
                        found[mention] = replace(removal, moved_to=moved_to)
                    except KeyError:  # The blobs are too large, or a partial clone lacks them.
                        found[mention] = replace(removal, may_have_moved=True)
            newer = older
        return found, True


def _destination(
    objects: Objects,
    path: str,
    deleted_in: dict[str, list[tuple[Commit, Commit]]],
    present: set[str],
) -> str | None:
    """Follow renames to where the file is today."""
    visited = set()
    while path not in present:
        if path in visited or path not in deleted_in:
            return None
        visited.add(path)
        older, newer = deleted_in[path][-1]
        path = renames.new_path(objects, older, newer, path) or path
    return path
