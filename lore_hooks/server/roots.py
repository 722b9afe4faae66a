"""Ask the client for its roots (its open folders), and choose the project that a call is about."""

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

from lore_hooks.git.layout import Layout, linked_worktrees
from lore_hooks.project import Project, locate, open_project
from lore_hooks.util import dirs, spelling
from lore_hooks.util.errors import LoreError

ROOTS_TIMEOUT_SECONDS = 10
# The path in such a URL does not name a local folder.
_WEB_SCHEMES = {"http", "https", "ftp", "git", "ssh"}


def project_for(project_path: str | None, roots: ListRootsResult) -> Project:
    """Open the named project, else the one that the client works in, else the working folder's."""
    folder = _client_folder(roots)
    if project_path:
        folder = os.path.join(folder or "", os.path.expanduser(project_path))
    return open_project(folder, outbound=True)


async def clean_answers(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Make a client's answers usable before the SDK validates them. This is a middleware.

    Every answer is taken for a list of roots, because this server asks for nothing else.
    """
    if ctx.params and "inputResponses" in ctx.params:
        answers = ctx.params["inputResponses"]
        cleaned = {}
        if isinstance(answers, Mapping):
            cleaned = {key: _usable(answer) for key, answer in answers.items()}
        ctx = replace(ctx, params={**ctx.params, "inputResponses": cleaned})
    return await call_next(ctx)


def _client_folder(roots: ListRootsResult) -> str | None:
    """Return the root that the client works in, or None if the server's working folder counts."""
    paths = [_folder(str(root.uri)) for root in roots.roots]
    layouts = [locate(path) for path in paths if path]
    started = _starting_repository()
    if not started:
        layouts.sort(key=lambda layout: not layout.has_git)
        return layouts[0].start if layouts else None
    # Claude Code leaves the server where it is when it enters or leaves a worktree.
    for layout in layouts:
        if layout.common_dir == started.common_dir:
            return None if layout.git_dir == started.git_dir else layout.start
    return None


async def _resolve_roots(ctx: Context) -> ListRootsResult | ListRoots:
    """Return the client's roots, or a request for them that the SDK sends to the client."""
    offered = ctx.client_capabilities and ctx.client_capabilities.roots is not None
    if not offered or not _may_need_roots():
        return ListRootsResult(roots=[])
    if ctx.session.can_send_request:
        return await _ask_during_call(ctx)
    # In the newer protocol the client calls again, with its answer.
    if ctx.request_state and not ctx.input_responses:
        # The client was asked and gave no answer. Asking again would loop for ever.
        return ListRootsResult(roots=[])
    return ListRoots()


Roots = Annotated[ListRootsResult, Resolve(_resolve_roots)]


async def _ask_during_call(ctx: Context) -> ListRootsResult:
    """Request the roots from the client, and return none if it fails to answer."""
    # The session's public methods drop a whole answer for one bad root.
    channel = ctx.session._request_outbound
    try:
        answer = await channel.send_raw_request(
            "roots/list", None, {"timeout": ROOTS_TIMEOUT_SECONDS}
        )
    except MCPError:
        return ListRootsResult(roots=[])
    return ListRootsResult.model_validate(_usable(answer))


def _may_need_roots() -> bool:
    """Return whether the roots can change the project, since asking for them delays each call."""
    started = _starting_repository()
    return not started or bool(linked_worktrees(started))


def _starting_repository() -> Layout | None:
    """Return the repository that the server was started in, if any."""
    try:
        layout = locate(None)
    except LoreError:
        return None
    # A dotfiles repository in the home folder is not what the user is working on.
    if not layout.common_dir or spelling.is_same_path(layout.top, os.path.realpath(dirs.home())):
        return None
    return layout


def _usable(answer: object) -> dict[str, Any]:
    """Rewrite an answer to `roots/list` with file URIs only, since the SDK refuses others."""
    roots = []
    if isinstance(answer, dict) and isinstance(answer.get("roots"), list):
        for root in answer["roots"]:
            folder = _folder(root)
            if folder:
                roots.append({"uri": Path(folder).as_uri()})
    return {"roots": roots}


def _folder(root: object) -> str | None:
    """Return the local folder that a root names, as a bare path or a URI, or else None."""
    if isinstance(root, dict):
        root = root.get("uri")
    if not isinstance(root, str):
        return None
    for folder in _paths(root):
        is_topmost = folder == os.path.dirname(folder)
        if os.path.isabs(folder) and not is_topmost and os.path.isdir(folder):
            return spelling.realpath(folder)
    return None


def _paths(root: str) -> list[str]:
    """Return the paths that a root may mean, the likelier first."""
    path = root
    host = ""
    if not root.startswith("/") and not os.path.isabs(root):
        scheme, _, path = root.partition(":")
        if scheme.lower() in _WEB_SCHEMES:
            return []
        if path.startswith("//"):
            host, _, path = path[2:].partition("/")
            path = "/" + path
        # The server of a remote editor runs on the remote host, so the host's name is left out.
        if scheme.lower() != "file":
            host = ""
    spellings = [unquote(path, errors="surrogateescape"), path]
    if path == root:
        spellings.reverse()  # In a bare path, "%20" is more likely to be literal.
    return [spelling.from_uri(one, unquote(host)) for one in spellings]
