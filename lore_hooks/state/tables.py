"""What cannot be rebuilt: small JSON tables in `lore/` in the common git directory.

They hold paths, branch names, dates and digests, never a memory's text. Lore works without
them, so a table that cannot be read is empty and one that cannot be written is left alone.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lore_hooks.util import files, locking

Table = dict[str, str]

# The holder of the lock may be stopped, and no read is worth holding up for a record.
LOCK_SECONDS = 0.25


def read(common_dir: str | None, name: str) -> Table:
    if common_dir:
        with suppress(OSError, ValueError, RecursionError):
            table = json.loads(files.read(f"{common_dir}/lore/{name}.json", files.ANY_SIZE))
            if isinstance(table, dict):
                return {key: value for key, value in table.items() if isinstance(value, str)}
    return {}


def update(common_dir: str | None, name: str, change: Callable[[Table], Table]) -> None:
    if not common_dir:
        return
    folder = Path(common_dir, "lore")
    with suppress(OSError), locking.locked(folder, LOCK_SECONDS):
        before = read(common_dir, name)
        if (after := change(before)) != before:
            files.replace(folder / f"{name}.json", json.dumps(after).encode(), durable=False)


def add(common_dir: str | None, name: str, entries: Table) -> None:
    if entries:
        update(common_dir, name, lambda table: table | entries)
