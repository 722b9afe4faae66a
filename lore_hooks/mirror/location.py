"""Where a project's mirror is. Apart from `database`, so that asking does not load SQLite."""

import os
from contextlib import suppress
from pathlib import Path

from lore_hooks import dirs, text

# Raise it when the tables change, or what the parser or `terms` make of a file.
SCHEMA_VERSION = 1


def path_for(root: Path) -> Path:
    return dirs.cache() / f"{text.digest(str(root))}.v{SCHEMA_VERSION}.sqlite3"


def discard(path: Path) -> None:
    for file in (f"{path}-journal", path):
        with suppress(OSError):
            os.unlink(file)
