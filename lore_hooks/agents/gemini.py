"""Gemini CLI's stores: one for each folder that it was started in."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_hooks.agents.agent import Agent
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files, spelling

SOURCE = "gemini-cli"
VARIABLES = ["GEMINI_CLI_HOME", "SANDBOX"]


def stores(project: Project) -> list[Store]:
    home = dirs.home()
    chosen_by = "the default"
    moved = dirs.from_environment("GEMINI_CLI_HOME")
    if moved:
        home = moved
        chosen_by = "GEMINI_CLI_HOME"
    usual = home / ".gemini"
    sandbox = home / ".cache/.gemini"
    in_use = usual
    if os.environ.get("SANDBOX") == "sandbox-exec":
        in_use = sandbox

    found = []
    has_main = False
    # Both are read: only a program inside the macOS sandbox can tell that Gemini uses it.
    for base, ending in ((usual, ""), (sandbox, "+sandbox")):
        for folder, started_in in _ours(project, base):
            qualifier = folder.name + ending
            # An id can be lost and given out again, and only one store may go unqualified.
            if started_in == project.layout.root and not has_main:
                qualifier = ""
                has_main = True
            store = Store(
                SOURCE, folder / "memory", chosen_by, qualifier, skip=(".inbox", "skills")
            )
            if base == in_use and started_in == project.layout.start:
                store = store._replace(in_prompt=True)
            found.append(store)
    return found


def _ours(project: Project, base: Path) -> Iterator[tuple[Path, str]]:
    """Each of Gemini's folders that has this project's memories, and where it was started."""
    folders = [path for path in dirs.subfolders(base / "tmp") if os.path.isdir(path / "memory")]
    if not folders:
        return
    registry = _registry(base)
    for folder in folders:
        written = _read(folder / ".project_root") or registry.get(folder.name, "")
        started_in = spelling.to_path(written)
        if project.owns(started_in):
            yield folder, os.path.realpath(started_in)


def _read(path: Path) -> str:
    try:
        return encoding.decode(files.read(path)).strip()
    except (OSError, ValueError):
        return ""


def _registry(base: Path) -> dict[str, str]:
    """The folder of each id."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        ids = json.loads(_read(base / "projects.json"))["projects"]
        return {name: folder for folder, name in ids.items()}
    return {}


AGENT = Agent("gemini", "Gemini CLI", SOURCE, stores, VARIABLES)
