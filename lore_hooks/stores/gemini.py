"""Gemini CLI's stores: one for each folder that it was started in."""

import json
import os
from contextlib import suppress
from pathlib import Path

from lore_hooks import dirs, encoding, files
from lore_hooks.project import Project
from lore_hooks.stores.store import Store

NAME = "gemini-cli"
ENVIRONMENT = ["GEMINI_CLI_HOME"]


def stores(project: Project) -> list[Store]:
    moved = dirs.from_environment(*ENVIRONMENT)
    base = (moved or dirs.home()) / ".gemini"
    candidates = [path for path in dirs.subfolders(base / "tmp") if os.path.isdir(path / "memory")]
    registry = _registry(base) if candidates else {}
    found: list[Store] = []
    for candidate in candidates:
        started_in = _read(candidate / ".project_root") or registry.get(candidate.name, "")
        if project.owns(started_in):
            started_in = os.path.realpath(started_in)
            # An id can be lost and given out again, and only one store may go unqualified.
            is_main = started_in == project.layout.root and all(s.qualifier for s in found)
            found.append(
                Store(
                    NAME,
                    candidate / "memory",
                    "GEMINI_CLI_HOME" if moved else "the default",
                    qualifier="" if is_main else candidate.name,
                    loaded_by="gemini" if started_in == project.layout.start else None,
                    skip=(".inbox", "skills"),
                )
            )
    return found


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
