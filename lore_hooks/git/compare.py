"""The staged, the unstaged and a branch's change. A LoreError says why there is no answer."""

import os
from collections.abc import Callable, Iterator
from itertools import islice

from lore_hooks.git import commits, refs, staging, trees
from lore_hooks.git.change import MAX_ABOUT, Change, Edit
from lore_hooks.git.layout import Layout
from lore_hooks.git.objects import Objects, open_objects
from lore_hooks.git.trees import FileChange
from lore_hooks.util.errors import LoreError

MAX_FILES = 500
MAX_FURTHER_FILES = 5000
MAX_FILES_READ = 50
MAX_BLOB_BYTES = 512 * 1024
MAX_TEXT_BYTES_PER_FILE = 16 * 1024
MAX_TEXT_BYTES = 96 * 1024
# Without a cached tree every entry is compared, at about 10 microseconds each.
MAX_STAGING_ENTRIES_IN_HOOK = 30_000

# A set that keeps its order.
Lines = dict[bytes, None]


def staged(layout: Layout, *, in_hook: bool = False) -> Change:
    with open_objects(layout) as objects:
        assert layout.git_dir
        head = refs.resolve(layout, "HEAD")
        if not head and not refs.current_branch(layout):
            raise LoreError("HEAD cannot be read")
        tree = None
        if head:
            tree = commits.read(objects, head).tree
        path = staging.index_file(layout.git_dir, layout.top, in_hook=in_hook)
        limit = staging.MAX_ENTRIES
        if in_hook:
            limit = MAX_STAGING_ENTRIES_IN_HOOK
        return _describe(objects, staging.staged(objects, path, tree, limit))


def unstaged(layout: Layout) -> Change:
    """The tracked files that differ from the staging area."""
    # Imported here, because no hook needs it.
    from lore_hooks.git.working_tree import WorkingTree

    with open_objects(layout) as objects:
        tree = WorkingTree(layout, objects)
        change = _describe(objects, tree.changes(), lambda path: tree.read(path, MAX_BLOB_BYTES))
    cuts = [f"{path} is too large to compare, and counts as unchanged" for path in tree.skipped]
    return change._replace(cuts=[*change.cuts, *cuts])


def on_branch(layout: Layout) -> Change:
    """What HEAD has changed since it left the default branch."""
    with open_objects(layout) as objects:
        head = refs.resolve(layout, "HEAD")
        if not head:
            return Change()
        default, tips = refs.default_branch_and_tips(layout)
        if not default:
            raise LoreError("there is no default branch (a remote's HEAD, main or master)")
        if head in tips:
            return Change()
        base, subjects = commits.fork_point(objects, head, tips)
        before = commits.read(objects, base).tree
        changes = trees.diff(objects, before, commits.read(objects, head).tree)
        about = b"\n".join(subjects).decode(errors="ignore")[:MAX_ABOUT]
        return _describe(objects, changes)._replace(about=about)


def _describe(
    objects: Objects,
    changes: Iterator[FileChange],
    read_file: Callable[[bytes], bytes | None] | None = None,
) -> Change:
    """`read_file` gives a path's new text, where no blob holds it yet."""
    found = list(islice(changes, MAX_FILES + MAX_FURTHER_FILES))
    cuts = []
    if len(found) > MAX_FILES:
        cuts.append(f"only the first {MAX_FILES} changed files count")
    edits: list[Edit] = []
    cut_short = []
    unread = []
    size = 0
    for path, old, new in found:
        if len(edits) == MAX_FILES_READ or size >= MAX_TEXT_BYTES:
            cuts.append(f"the change is large, so the lines of only {len(edits)} files were read")
            break
        try:
            before = _lines(objects, old)
            if read_file:
                after = _text_lines(read_file(path))
            else:
                after = _lines(objects, new)
        except LoreError as error:
            before = after = None
            unread.append(f"{os.fsdecode(path)}: {error}")
        edit, is_whole = _edit(path, before, after)
        edits.append(edit)
        if not is_whole:
            cut_short.append(edit.path)
        size += len(edit.added) + len(edit.removed)
    if unread:
        cuts.append(f"some changed lines were not read, as in {unread[0]}")
    if cut_short:
        limit = f"{MAX_TEXT_BYTES_PER_FILE // 1024} KB"
        cuts.append(f"only {limit} of a file's changed lines count, as in {cut_short[0]}")
    paths = list(dict.fromkeys(os.fsdecode(path) for path, _, _ in found))
    return Change(paths[:MAX_FILES], edits, cuts, further_paths=paths[MAX_FILES:])


def _edit(path: bytes, before: Lines | None, after: Lines | None) -> tuple[Edit, bool]:
    """Lines on one side only, and whether all fitted. Order is no matter, so no diff is needed."""
    if before is None or after is None:
        return Edit(os.fsdecode(path), ""), True
    added = b"\n".join(line for line in after if line not in before)
    removed = b"\n".join(line for line in before if line not in after)
    is_whole = len(added) + len(removed) <= MAX_TEXT_BYTES_PER_FILE
    added = added[:MAX_TEXT_BYTES_PER_FILE]
    removed = removed[: MAX_TEXT_BYTES_PER_FILE - len(added)]
    edit = Edit(os.fsdecode(path), added.decode(errors="ignore"), removed.decode(errors="ignore"))
    return edit, is_whole


def _lines(objects: Objects, blob: bytes | None) -> Lines | None:
    """None for what has no text to offer: a submodule, or a binary or large blob."""
    if blob is None:
        return {}
    try:
        data = objects.blob(blob, MAX_BLOB_BYTES)
    except KeyError:
        if objects.is_partial:
            raise LoreError("this partial clone has not fetched it") from None
        return None
    return _text_lines(data)


def _text_lines(data: bytes | None) -> Lines | None:
    if data is None or b"\0" in data:
        return None
    return dict.fromkeys(data.splitlines())
