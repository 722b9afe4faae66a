"""The shape of a repository: its committed folders, and the files at its root."""

from collections import deque

from lore_hooks.git import commits, refs, trees
from lore_hooks.git.layout import Layout
from lore_hooks.git.objects import open_objects


def committed(layout: Layout, limit: int) -> tuple[list[str], list[str]]:
    """Up to `limit` folders, the shallowest first, and the root's files."""
    folders: list[str] = []
    root_files: list[str] = []
    with open_objects(layout) as objects:
        head = refs.resolve(layout, "HEAD")
        if not head:
            return [], []
        waiting = deque([("", commits.read(objects, head).tree)])
        while waiting and len(folders) < limit:
            prefix, tree_id = waiting.popleft()
            found = trees.listing(trees.entries(objects, tree_id))
            for name, inner_id in sorted(found.folders.items()):
                path = f"{prefix}{name.decode(errors='replace')}/"
                folders.append(path)
                waiting.append((path, inner_id))
            if not prefix:
                names = sorted(found.files | found.submodules)
                root_files = [name.decode(errors="replace") for name in names]
    return folders[:limit], root_files
