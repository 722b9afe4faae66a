"""Read and update the files in which lore keeps its state.

`read_json`, `write_json`, `locked` and `updating` serve every JSON file. Two formats are built on
them:

A project's records, in the state folder, have a version and hold entries. They cannot be rebuilt,
so a file that this version of lore does not understand is never overwritten.

A clone's tables, in `.git/lore/`, map strings to strings. Lore works without them, so a table that
cannot be read counts as empty, and a failure to write one is ignored.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lore_hooks.util import dirs, encoding, files, locking
from lore_hooks.util.errors import LoreError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

VERSION = 1
LOCK_SECONDS = 30
# For writes that happen during a read, which must not wait for a lock whose holder is stopped.
SHORT_LOCK_SECONDS = 0.25
# The year 3000. Windows can show no later time.
MAX_TIME = 32_503_680_000

_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"

JsonObject = dict[str, Any]
# The contents of a project's record, usually by memory id.
Entries = dict[str, Any]
Table = dict[str, str]


def read_json(path: Path, limit: int = files.MAX_BYTES) -> JsonObject:
    """Return the JSON object in a file, or an empty one if the file is missing or unusable."""
    try:
        document = _parse_json(files.read(path, limit))
    except (OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def write_json(
    path: Path, document: JsonObject, *, private: bool = True, durable: bool = True
) -> None:
    """Replace a file atomically. The caller holds its lock."""
    files.replace(path, json.dumps(document).encode(), 0o600 if private else 0o666, durable=durable)


@contextmanager
def locked(path: Path, patience: float, *, private: bool = True) -> Iterator[None]:
    """Lock a file's folder, waiting for at most `patience` seconds.

    A private file is one in the state folder. The folders made for it are the user's alone.
    """
    if private:
        for folder in reversed(path.relative_to(dirs.state()).parents):
            files.make_folder(dirs.state() / folder, 0o700)
    with locking.locked(path.parent, patience):
        yield


@contextmanager
def updating(
    path: Path,
    read: Callable[[Path], JsonObject],
    patience: float,
    *,
    private: bool = True,
    durable: bool = True,
) -> Iterator[JsonObject]:
    """Lock a file, yield what `read` returns for it, and write that back if it was changed."""
    with locked(path, patience, private=private):
        document = read(path)
        before = json.dumps(document)
        yield document
        if json.dumps(document) != before:
            write_json(path, document, private=private, durable=durable)


def set_aside(path: Path) -> None:
    """Rename a damaged file, so that a new one can be written and nothing is lost."""
    os.replace(path, f"{path}.damaged-{time.time_ns()}")


def damaged_copies(path: Path) -> list[Path]:
    """Return the earlier versions of a file that `set_aside` renamed."""
    return sorted(path.parent.glob(f"{path.name}.damaged-*"))


def path_for(project_id: str, name: str) -> Path:
    """Return the path of one of a project's records."""
    return dirs.state() / "projects" / project_id / f"{name}.json"


def is_time(value: object) -> bool:
    """Return whether a value is a usable timestamp. JSON can also hold numbers such as NaN."""
    return isinstance(value, int | float) and 0 <= value < MAX_TIME


def read_entries(path: Path) -> Entries:
    """Return a record's entries, or no entries if the file is missing or unusable."""
    try:
        entries: Entries = _load_record(path)["notes"]
    except (OSError, ValueError, LoreError):
        return {}
    return entries


def file_problem(path: Path) -> str | None:
    """Return why an existing record cannot be read, or None if nothing is wrong."""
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
    """Let `change` edit a record's entries in place, and save them.

    A damaged file is set aside first. Raise LoreError if a later version of lore wrote the file.
    """
    with updating(path, _load_or_set_aside, patience, durable=durable) as document:
        change(document["notes"])


def remove_entries(path: Path, *keys: str) -> None:
    """Remove entries from a record. If it has none of them, take no lock and write nothing."""

    def change(entries: Entries) -> None:
        for key in keys:
            entries.pop(key, None)

    if not read_entries(path).keys().isdisjoint(keys):
        update_entries(path, change)


def has_flag(path: Path, flag: str) -> bool:
    """Return whether `set_flag` has set this flag on the record."""
    try:
        return _load_record(path).get(flag) is True
    except (OSError, ValueError, LoreError):
        return False


def set_flag(path: Path, flag: str) -> None:
    """Set a flag on a valid record that has entries. It lasts until the file is lost or damaged."""
    with suppress(ValueError), updating(path, _load_record, LOCK_SECONDS) as document:
        if document["notes"]:
            document[flag] = True


def read_table(common_dir: str | None, name: str) -> Table:
    """Return a table from `.git/lore/`. It is empty if it cannot be read."""
    return _load_table(_table_path(common_dir, name)) if common_dir else {}


def update_table(common_dir: str | None, name: str, change: Callable[[Table], Table]) -> None:
    """Replace a table with what `change` returns for it. Do nothing if it cannot be written."""
    if not common_dir:
        return
    path = _table_path(common_dir, name)
    with (
        suppress(OSError),
        updating(path, _load_table, SHORT_LOCK_SECONDS, private=False, durable=False) as table,
    ):
        new = change(dict(table))
        if new != table:
            table.clear()
            table.update(new)


def replace_table(common_dir: str | None, name: str, table: Table) -> None:
    """Replace a table. If it is the same already, take no lock and write nothing."""
    if table != read_table(common_dir, name):
        update_table(common_dir, name, lambda _: table)


def add_to_table(common_dir: str | None, name: str, entries: Table) -> None:
    """Add entries to a table. If it has them all already, take no lock and write nothing."""
    if entries and not entries.items() <= read_table(common_dir, name).items():
        update_table(common_dir, name, lambda table: table | entries)


def loads(source: str) -> dict[str, Any]:
    """Return the table in a TOML text. Raise ValueError if it is not valid."""
    return tomllib.loads(source)


def parse_toml(data: bytes) -> dict[str, Any]:
    """Return the table in a TOML file's bytes. Only comments may hold undecodable bytes."""
    document = loads(encoding.decode_config(data))
    if _REPLACEMENT in str(document) and _REPLACEMENT.encode() not in data:
        raise ValueError("a value is not in UTF-8")
    return document


def _load_record(path: Path) -> JsonObject:
    """Return a record. Raise ValueError if it is damaged, and LoreError if it is too new."""
    data = files.read_if_present(path, files.ANY_SIZE)
    if data is None:
        return {"version": VERSION, "notes": {}}
    document = _parse_json(data)
    if not isinstance(document, dict) or not isinstance(document.get("version"), int):
        raise ValueError('"version" must be a whole number')
    if document["version"] > VERSION:
        raise LoreError(f"{path} was written by a later version of lore. Upgrade lore to use it.")
    if not isinstance(document.get("notes"), dict):
        raise ValueError('"notes" must be an object')
    return document


def _parse_json(data: bytes) -> object:
    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _load_or_set_aside(path: Path) -> JsonObject:
    try:
        return _load_record(path)
    except ValueError:
        set_aside(path)
        return _load_record(path)


def _table_path(common_dir: str, name: str) -> Path:
    return Path(common_dir, "lore", f"{name}.json")


def _load_table(path: Path) -> Table:
    document = read_json(path, files.ANY_SIZE)
    return {key: value for key, value in document.items() if isinstance(value, str)}
