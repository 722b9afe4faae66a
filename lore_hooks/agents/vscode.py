"""VS Code, whose Copilot has a store for each folder that was opened in the editor.

The user pastes the server entry, and there is no start-up index.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from lore_hooks.agents import agent
from lore_hooks.agents.agent import STDIO, Agent, Snippet, StoreLocation
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs, spelling

SOURCE = "vscode-copilot"

# The folders beside `repo` each belong to one chat.
_STORE = "GitHub.copilot-chat/memory-tool/memories/repo"
_LOCAL = r"file://(/.*)"
# A remote folder is on this machine only in the files of the editor's server.
_LOCAL_OR_REMOTE = r"(?:file://|vscode-remote://[^/]*)(/.*)"


def stores(project: Project) -> list[Store]:
    """Return the store of each workspace that was opened on one of the project's folders."""
    found = []
    taken = set()
    for workspace, opened in _workspaces(project):
        if not opened or not project.owns(opened):
            continue
        # The root may have several workspaces. Only the first gets plain ids.
        qualifier = ""
        if qualifier in taken or not spelling.is_same_path(
            spelling.realpath(opened), project.layout.root
        ):
            qualifier = workspace.name[:8]
        # Two installations give one folder the same name.
        while qualifier in taken:
            qualifier += "+"
        taken.add(qualifier)
        found.append(Store(SOURCE, workspace / _STORE, "its workspace.json", qualifier))
    return found


def _installations() -> dict[Path, str]:
    """Map each installation's folder to the pattern of its URIs that mean this machine."""
    desktop = dirs.desktop_settings()
    return {
        desktop / "Code": _LOCAL,
        desktop / "Code - Insiders": _LOCAL,
        dirs.home() / ".vscode-server/data": _LOCAL_OR_REMOTE,
    }


def _workspaces(project: Project) -> Iterator[tuple[Path, str | None]]:
    """Yield the storage folder of each workspace with a store, and the folder it opened."""
    for installation, pattern in _installations().items():
        storage = f"{installation}/User/workspaceStorage"
        project.depends_on(storage)
        try:
            names = sorted(os.listdir(storage))
        except OSError:
            continue
        # There may be hundreds, so each costs one `stat` and no `Path`.
        for name in names:
            store = f"{storage}/{name}/{_STORE}"
            project.depends_on(store)
            if os.path.isdir(store):
                workspace = Path(storage, name)
                yield workspace, _opened_folder(workspace, pattern)


def _opened_folder(workspace: Path, pattern: str) -> str | None:
    match = re.fullmatch(pattern, agent.read_json_string(workspace / "workspace.json", "folder"))
    if not match or "%00" in match[1]:
        return None
    return spelling.from_uri(spelling.to_path(unquote(match[1])))


def _all_stores(project: Project) -> list[StoreLocation]:
    return [StoreLocation(workspace / _STORE, opened) for workspace, opened in _workspaces(project)]


def _setup(settings: Settings) -> Snippet:
    return Snippet(".vscode/mcp.json", "servers", {"type": "stdio", **STDIO})


AGENT = Agent(
    name="vscode",
    title="VS Code",
    setup=_setup,
    source=SOURCE,
    stores=stores,
    all_stores=_all_stores,
)
