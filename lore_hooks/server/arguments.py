"""The tools' common arguments, and which project a call is about."""

import os
from typing import Annotated
from urllib.parse import unquote, urlsplit

from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import ListRootsResult
from pydantic import Field

from lore_hooks import dirs
from lore_hooks.errors import LoreError
from lore_hooks.project import Project, locate, open_project

# Models fill unused arguments with null, so every optional one accepts it.
ProjectPath = Annotated[
    str | None, Field(description="A folder in another project. Leave it out for this one.")
]
Offset = Annotated[int | None, Field(ge=0, description="The previous result's next_offset.")]
Limit = Annotated[int | None, Field(ge=1, description="The most results to return.")]


def _started_in_repository() -> bool:
    try:
        layout = locate(None)
    except LoreError:
        return False
    # A dotfiles repository in the home folder is not what the user is working on.
    return bool(layout.common_dir) and layout.top != os.path.realpath(dirs.home())


async def _roots(ctx: Context) -> ListRootsResult | ListRoots:
    offered = ctx.client_capabilities and ctx.client_capabilities.roots is not None
    return ListRoots() if offered and not _started_in_repository() else ListRootsResult(roots=[])


Roots = Annotated[ListRootsResult, Resolve(_roots)]


def project_for(project_path: str | None, roots: ListRootsResult) -> Project:
    """The named project, else the first of the client's roots, else the working folder's."""
    paths = [unquote(urlsplit(str(root.uri)).path) for root in roots.roots]
    folders = [path for path in paths if os.path.isdir(path)]
    folders.sort(key=lambda folder: not locate(folder).has_git)
    if project_path and folders:
        project_path = os.path.join(folders[0], os.path.expanduser(project_path))
    return open_project(project_path or next(iter(folders), None), outbound=True)
