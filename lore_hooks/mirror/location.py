"""Where a project's mirror is. Apart from `database`, so that asking does not load SQLite."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from lore_hooks import dirs

# Raise it when the tables change, or what the parser or `terms` make of a file.
SCHEMA_VERSION = 1


def path_for(root: Path) -> Path:
    # A checksum will do, as it loads faster: a refresh drops whatever is not this project's.
    name = f"{root.name[:40]}-{zlib.crc32(os.fsencode(root)):08x}"
    return dirs.cache() / f"{name}.v{SCHEMA_VERSION}.sqlite3"


def discard(path: Path) -> None:
    for file in (f"{path}-journal", path):
        with suppress(OSError):
            os.unlink(file)
