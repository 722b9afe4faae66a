"""The tools' common arguments, and which project a call is about."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import ListRootsResult
from pydantic import Field

from lore_hooks.project import Project, locate, open_project
from lore_hooks.util import dirs
from lore_hooks.util.errors import LoreError

ROOTS_TIMEOUT_SECONDS = 10
# Their paths say nothing about this machine's folders.
_WEB_SCHEMES = {"http", "https", "ftp", "git", "ssh"}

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


def _folder(root: object) -> str | None:
    """The folder here that a root names: as a bare path, or as the path of a URI."""
    if isinstance(root, dict):
        root = root.get("uri")
    if not isinstance(root, str):
        return None
    path = root
    if not root.startswith("/"):
        scheme, _, path = root.partition(":")
        if scheme.lower() in _WEB_SCHEMES:
            return None
        # The server of a remote editor runs on the remote host, so the host's name is left out.
        if path.startswith("//"):
            path = "/" + path[2:].partition("/")[2]
    spellings = [unquote(path, errors="surrogateescape"), path]
    if path == root:
        spellings.reverse()  # In a bare path, "%20" is more likely to be meant as it stands.
    for spelling in spellings:
        if os.path.isabs(spelling) and spelling != "/" and os.path.isdir(spelling):
            return os.path.realpath(spelling)
    return None


def _usable(answer: object) -> dict[str, Any]:
    """Any answer to `roots/list`, as one that the SDK accepts: it refuses all but file URIs."""
    roots = []
    if isinstance(answer, dict) and isinstance(answer.get("roots"), list):
        for root in answer["roots"]:
            folder = _folder(root)
            if folder:
                roots.append({"uri": Path(folder).as_uri()})
    return {"roots": roots}


async def _mend_answers(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Runs before the SDK checks a call. Roots are all that this server ever asks for."""
    if ctx.params and "inputResponses" in ctx.params:
        answers = ctx.params["inputResponses"]
        mended = {}
        if isinstance(answers, Mapping):
            mended = {key: _usable(answer) for key, answer in answers.items()}
        ctx = replace(ctx, params={**ctx.params, "inputResponses": mended})
    return await call_next(ctx)


async def _ask_during_call(ctx: Context) -> ListRootsResult:
    # The session's public methods drop a whole answer for one bad root.
    channel = ctx.session._request_outbound
    try:
        answer = await channel.send_raw_request(
            "roots/list", None, {"timeout": ROOTS_TIMEOUT_SECONDS}
        )
    except MCPError:
        return ListRootsResult(roots=[])
    return ListRootsResult.model_validate(_usable(answer))


async def _roots(ctx: Context) -> ListRootsResult | ListRoots:
    offered = ctx.client_capabilities and ctx.client_capabilities.roots is not None
    if not offered or _started_in_repository():
        return ListRootsResult(roots=[])
    if ctx.session.can_send_request:
        return await _ask_during_call(ctx)
    # In the newer protocol the client calls again, with its answer.
    if ctx.request_state and not ctx.input_responses:
        return ListRootsResult(roots=[])  # It had none, and asking again would never end.
    if _mend_answers not in ctx.mcp_server.middleware:
        ctx.mcp_server.middleware.append(_mend_answers)
    return ListRoots()


Roots = Annotated[ListRootsResult, Resolve(_roots)]


def project_for(project_path: str | None, roots: ListRootsResult) -> Project:
    """The named project, else the first of the client's roots, else the working folder's."""
    paths = [_folder(str(root.uri)) for root in roots.roots]
    folders = [path for path in paths if path]
    folders.sort(key=lambda folder: not locate(folder).has_git)
    if project_path and folders:
        project_path = os.path.join(folders[0], os.path.expanduser(project_path))
    return open_project(project_path or next(iter(folders), None), outbound=True)
