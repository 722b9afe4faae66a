"""Where a project's mirror is. Apart from `database`, so that asking does not load SQLite."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from lore_hooks.util import dirs

# Raise it when the tables change, or what the parser or `terms` make of a file.
SCHEMA_VERSION = 2


def path_for(root: Path) -> Path:
    # A checksum will do, as it loads faster: a refresh drops whatever is not this project's.
    name = f"{root.name[:40]}-{zlib.crc32(os.fsencode(root)):08x}"
    return dirs.cache() / f"{name}.v{SCHEMA_VERSION}.sqlite3"


def older_versions(path: Path) -> list[Path]:
    name = path.name.removesuffix(f".v{SCHEMA_VERSION}.sqlite3")
    return [path.with_name(f"{name}.v{version}.sqlite3") for version in range(1, SCHEMA_VERSION)]


def discard(path: Path) -> None:
    """Delete a project's mirror, in every version."""
    for version in (path, *older_versions(path)):
        discard_file(version)


def discard_file(path: Path) -> None:
    for file in (f"{path}-journal", path):
        with suppress(OSError):
            os.unlink(file)
