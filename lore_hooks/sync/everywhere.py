"""The projects that `lore sync --all` covers."""

import os
from contextlib import suppress

from lore_hooks.project import Project, open_project
from lore_hooks.recall import everywhere
from lore_hooks.state import last_sync, projects
from lore_hooks.sync import identity
from lore_hooks.sync.remote import Remote
from lore_hooks.util.errors import LoreError


def roots(here: Project, remote: Remote) -> tuple[list[str], list[str]]:
    """Those synced before or held by the remote, and the remote's folders that none of them has."""
    known = identity.held(remote)
    candidates = [here.layout.root, *everywhere.roots(here)]
    candidates += [project.root for project in projects.read()]
    folders = {}
    for root in filter(os.path.isdir, dict.fromkeys(candidates)):
        with suppress(OSError, LoreError):
            project = open_project(root, read_only=True)
            last = last_sync.read(project.id)
            if last:
                folders[project.layout.root] = last.folder
                continue
            folder = identity.find(identity.of(project), known)
            if folder:
                folders[project.layout.root] = folder
    return list(folders), sorted(known.keys() - folders.values())
