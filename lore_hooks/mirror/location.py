"""Where a project's mirror is. Apart from `database`, so that asking does not load SQLite."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lore_hooks.project import Project
from lore_hooks.util import dirs

# Raise it when the tables change, or what the parser or `terms` make of a file.
SCHEMA_VERSION = 4
# The file name of any mirror, of any project and version.
MIRROR_NAME = re.compile(r"(([0-9a-f]{16}|all-projects)\.v\d+|.*-[0-9a-f]{8}\.v1)\.sqlite3", re.S)


def path_for(project: Project, version: int = SCHEMA_VERSION) -> Path:
    return dirs.cache() / f"{project.id}.v{version}.sqlite3"


def combined_path(version: int = SCHEMA_VERSION) -> Path:
    """The mirror of all projects."""
    return dirs.cache() / f"all-projects.v{version}.sqlite3"


def first_version_path(root: str) -> Path:
    """Version 1 named a mirror after the project's root."""
    import zlib

    name = f"{os.path.basename(root)[:40]}-{zlib.crc32(os.fsencode(root)):08x}"
    return dirs.cache() / f"{name}.v1.sqlite3"


def older_versions(project: Project) -> list[Path]:
    """Return the mirrors of older schemas that exist and may hold the project's text."""
    try:
        present = set(os.listdir(dirs.cache()))
    except OSError:
        return []
    paths = [path_for(project, version) for version in range(2, SCHEMA_VERSION)]
    paths += [combined_path(version) for version in range(3, SCHEMA_VERSION)]
    if any(name.endswith(".v1.sqlite3") for name in present):
        for checkout in project.checkouts:
            # A repository that has moved has left its mirror behind.
            if checkout == project.layout.root or not os.path.exists(checkout):
                paths.append(first_version_path(checkout))
    return [path for path in paths if path.name in present]


def discard(path: Path) -> None:
    for file in (f"{path}-journal", path):
        with suppress(OSError):
            os.unlink(file)
