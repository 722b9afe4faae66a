"""Gemini CLI. It has a store for each folder that it was started in."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lore_hooks.agents.agent import (
    COMMON_DIALECT,
    Agent,
    JsonHook,
    JsonServer,
    Setup,
    StoreLocation,
    allow_tools_step,
    guard_hook,
    reminder_hooks,
)
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state.settings import Settings
from lore_hooks.util import dirs, encoding, files, spelling

SOURCE = "gemini-cli"
VARIABLES = ["GEMINI_CLI_HOME", "SANDBOX"]
NOT_MEMORIES = (".inbox", "skills")
_SANDBOX = ".cache/.gemini"


def stores(project: Project) -> list[Store]:
    """Return a store for each folder of the project that Gemini CLI was started in."""
    usual, chosen_by = _home()
    sandbox = usual.parent / _SANDBOX
    in_use = sandbox if os.environ.get("SANDBOX") == "sandbox-exec" else usual

    found = []
    has_main = False
    # Both are read: only a program inside the macOS sandbox can tell that Gemini uses it.
    for base, ending in ((usual, ""), (sandbox, "+sandbox")):
        for folder, started_in in _project_folders(project, base):
            qualifier = folder.name + ending
            # Gemini may have several folders for the root. Only the first gets plain ids.
            if spelling.is_same_path(started_in, project.layout.root) and not has_main:
                qualifier = ""
                has_main = True
            store = Store(SOURCE, folder / "memory", chosen_by, qualifier, skip=NOT_MEMORIES)
            if base == in_use and spelling.is_same_path(started_in, project.layout.start):
                store = store._replace(in_prompt=True)
            found.append(store)
    return found


def _home() -> tuple[Path, str]:
    """Return Gemini CLI's home folder, and what chose it."""
    moved = dirs.from_environment("GEMINI_CLI_HOME")
    if moved:
        return moved / ".gemini", "GEMINI_CLI_HOME"
    return dirs.home() / ".gemini", "the default"


def _project_folders(project: Project, base: Path) -> Iterator[tuple[Path, str]]:
    """Yield the results of `_folders` that belong to this project, with links resolved."""
    project.depends_on(base / "tmp", *(path / "memory" for path in dirs.subfolders(base / "tmp")))
    for folder, started_in in _folders(base):
        if project.owns(started_in):
            yield folder, spelling.realpath(started_in)


def _all_stores(project: Project) -> Iterator[StoreLocation]:
    usual, _ = _home()
    for base in (usual, usual.parent / _SANDBOX):
        for folder, started_in in _folders(base):
            yield StoreLocation(folder / "memory", started_in or None)


def _folders(base: Path) -> Iterator[tuple[Path, str]]:
    """Yield each of Gemini's folders that has memories, and where Gemini was started for it."""
    folders = [path for path in dirs.subfolders(base / "tmp") if os.path.isdir(path / "memory")]
    if not folders:
        return
    registry = _registry(base)
    for folder in folders:
        written = _read(folder / ".project_root") or registry.get(folder.name, "")
        yield folder, spelling.to_path(written)


def _read(path: Path) -> str:
    try:
        text = encoding.decode_config(files.read(path))
    except OSError:
        return ""
    return "" if "\0" in text else text.strip()


def _registry(base: Path) -> dict[str, str]:
    """Return the project folder for each id in `projects.json`."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        ids = json.loads(_read(base / "projects.json"))["projects"]
        return {name: folder for folder, name in ids.items()}
    return {}


def _refusal(reason: str) -> dict[str, Any]:
    return {"decision": "deny", "reason": reason}


def _setup(settings: Settings) -> Setup:
    home, _ = _home()
    path = home / "settings.json"
    server = JsonServer(path, allows_comments=True)
    # No matcher is needed: a resumed conversation gets the index again, without a duplicate.
    hook = JsonHook(path, COMMON_DIALECT.start_event, allows_comments=True)
    reminders = reminder_hooks(
        path,
        [
            "read_file",
            "replace",
            "write_file",
            "run_shell_command",
            "mcp_lore_memory_read",
            "mcp_lore_memory_write",
        ],
        prompt_event="BeforeAgent",
        tool_event="AfterTool",
        allows_comments=True,
    )
    guarded = ["replace", "write_file", "run_shell_command"]
    guard = guard_hook(path, guarded, event="BeforeTool", allows_comments=True)
    steps = ["Trust your project's folder when asked.", allow_tools_step(AGENT.title, path)]
    return Setup(home, [server, hook, *reminders, guard], steps)


AGENT: Agent = Agent(
    name="gemini",
    title="Gemini CLI",
    windows_shell="powershell",
    setup=_setup,
    source=SOURCE,
    stores=stores,
    variables=VARIABLES,
    dialect=COMMON_DIALECT._replace(refusal=_refusal),
    all_stores=_all_stores,
)
