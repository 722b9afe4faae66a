"""The shape of a repository: its committed folders, and the files at its root."""

import stat
from collections import deque

from dulwich.objects import ObjectID, Tree

from lore_hooks.git import refs
from lore_hooks.git.layout import Layout
from lore_hooks.git.objects import commit, open_objects


def committed(layout: Layout, limit: int) -> tuple[list[str], list[str]]:
    """Up to `limit` folders, the shallowest first, and the root's files."""
    folders: list[str] = []
    root_files: list[str] = []
    with open_objects(layout) as objects:
        head = refs.resolve(layout, "HEAD")
        if not head:
            return [], []
        waiting = deque([("", commit(objects, head).tree)])
        while waiting and len(folders) < limit:
            prefix, tree_id = waiting.popleft()
            tree = objects[ObjectID(tree_id)]
            assert isinstance(tree, Tree)
            for entry in tree.items():
                path = prefix + entry.path.decode(errors="replace")
                if stat.S_ISDIR(entry.mode):
                    folders.append(f"{path}/")
                    waiting.append((f"{path}/", entry.sha))
                elif not prefix:
                    root_files.append(path)
    return folders[:limit], root_files
