"""How the records in `.git/lore/` are stored: each is a small JSON object of strings.

Lore works without them, so a table that cannot be read is empty, and one that cannot be written
is left alone.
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
    if not common_dir:
        return {}
    try:
        table = json.loads(files.read(f"{common_dir}/lore/{name}.json", files.ANY_SIZE))
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(table, dict):
        return {}
    return {key: value for key, value in table.items() if isinstance(value, str)}


def update(common_dir: str | None, name: str, change: Callable[[Table], Table]) -> None:
    if not common_dir:
        return
    folder = Path(common_dir, "lore")
    with suppress(OSError), locking.locked(folder, LOCK_SECONDS):
        before = read(common_dir, name)
        after = change(before)
        if after != before:
            files.replace(folder / f"{name}.json", json.dumps(after).encode(), durable=False)


def add(common_dir: str | None, name: str, entries: Table) -> None:
    """Takes no lock, and writes nothing, if the table has them all."""
    if entries and not entries.items() <= read(common_dir, name).items():
        update(common_dir, name, lambda table: table | entries)
