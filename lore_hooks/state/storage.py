"""How a project's records in the state folder are stored: versioned JSON, an entry for each memory.

They cannot be rebuilt, so a file that this lore does not understand is never written over.

How the records in `.git/lore/` are stored: each is a small JSON object of strings.

Lore works without them, so a table that cannot be read is empty, and one that cannot be written
is left alone.

The standard library's TOML reader, which loads faster than tomli but needs Python 3.11.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lore_hooks.util import dirs, encoding, files, locking
from lore_hooks.util.errors import LoreError

VERSION = 1
LOCK_SECONDS = 30
# The year 3000. Windows can show no later time.
MAX_TIME = 32_503_680_000

# By the memory's id.
Entries = dict[str, Any]


Table = dict[str, str]

# The holder of the lock may be stopped, and no read is worth holding up for a record.
SHORT_LOCK_SECONDS = 0.25


if sys.version_info >= (3, 11):
    from tomllib import loads
else:
    from tomli import loads

__all__ = ["loads", "parse"]

_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


def path_for(project_id: str, name: str) -> Path:
    return dirs.state() / "projects" / project_id / f"{name}.json"


def is_time(value: object) -> bool:
    """JSON also holds numbers that are no date, such as NaN."""
    return isinstance(value, int | float) and 0 <= value < MAX_TIME


def _load_record(path: Path) -> dict[str, Any]:
    """Raises ValueError if the file is damaged, and LoreError if a later lore wrote it."""
    data = files.read_if_present(path, files.ANY_SIZE)
    if data is None:
        return {"version": VERSION, "notes": {}}
    try:
        document = json.loads(data)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(document, dict) or not isinstance(document.get("version"), int):
        raise ValueError('"version" must be a whole number')
    if document["version"] > VERSION:
        raise LoreError(f"{path} was written by a later version of lore. Upgrade lore to use it.")
    if not isinstance(document.get("notes"), dict):
        raise ValueError('"notes" must be an object')
    return document


def read_entries(path: Path) -> Entries:
    try:
        entries: Entries = _load_record(path)["notes"]
    except (OSError, ValueError, LoreError):
        return {}
    return entries


def file_problem(path: Path) -> str | None:
    """Why `read` finds nothing in a file that is there."""
    if not os.path.exists(path):
        return None
    try:
        _load_record(path)
    except ValueError as error:
        return f"{path} is damaged ({error}). Mend it, or the next change will set it aside."
    except OSError as error:
        return f"{path} cannot be read: {error.strerror}"
    except LoreError as error:
        return str(error)
    return None


def update_entries(
    path: Path,
    change: Callable[[Entries], None],
    patience: float = LOCK_SECONDS,
    *,
    durable: bool = True,
) -> None:
    """`change` edits the entries in place."""
    for folder in (dirs.state(), path.parent.parent, path.parent):
        files.make_folder(folder, 0o700)
    with locking.locked(path.parent, patience):
        try:
            document = _load_record(path)
        except ValueError:
            os.replace(path, f"{path}.damaged-{time.time_ns()}")
            document = _load_record(path)
        before = json.dumps(document)
        change(document["notes"])
        after = json.dumps(document)
        if after != before:
            files.replace(path, after.encode(), 0o600, durable=durable)


def has_flag(path: Path, flag: str) -> bool:
    try:
        return _load_record(path).get(flag) is True
    except (OSError, ValueError, LoreError):
        return False


def set_flag(path: Path, flag: str) -> None:
    """Set a key beside the entries of a sound file. It lasts until the file is lost or damaged."""
    with locking.locked(path.parent, LOCK_SECONDS), suppress(ValueError):
        document = _load_record(path)
        if document["notes"] and document.get(flag) is not True:
            files.replace(path, json.dumps(document | {flag: True}).encode(), 0o600)


def read_table(common_dir: str | None, name: str) -> Table:
    if not common_dir:
        return {}
    try:
        table = json.loads(files.read(f"{common_dir}/lore/{name}.json", files.ANY_SIZE))
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(table, dict):
        return {}
    return {key: value for key, value in table.items() if isinstance(value, str)}


def update_table(common_dir: str | None, name: str, change: Callable[[Table], Table]) -> None:
    if not common_dir:
        return
    folder = Path(common_dir, "lore")
    with suppress(OSError), locking.locked(folder, SHORT_LOCK_SECONDS):
        before = read_table(common_dir, name)
        after = change(before)
        if after != before:
            files.replace(folder / f"{name}.json", json.dumps(after).encode(), durable=False)


def add_to_table(common_dir: str | None, name: str, entries: Table) -> None:
    """Takes no lock, and writes nothing, if the table has them all."""
    if entries and not entries.items() <= read_table(common_dir, name).items():
        update_table(common_dir, name, lambda table: table | entries)


def parse_toml(data: bytes) -> dict[str, Any]:
    """Return the table in a file's bytes. Only its comments may hold bytes that are not Unicode."""
    document = loads(encoding.decode_config(data))
    if _REPLACEMENT in str(document) and _REPLACEMENT.encode() not in data:
        raise ValueError("a value is not in UTF-8")
    return document
