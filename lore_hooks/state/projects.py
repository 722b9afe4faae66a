"""The list of known projects: `projects.toml` in the state folder."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state._tables import LOCK_SECONDS
from lore_hooks.util import dirs, files, locking

VERSION = 1


class Known(NamedTuple):
    id: str
    root: str


def list_file() -> Path:
    return dirs.state() / "projects.toml"


def is_id(value: object) -> bool:
    """An id becomes the name of files and folders, so nothing else may pass for one."""
    return isinstance(value, str) and len(value) == 16 and not value.strip("0123456789abcdef")


def _load() -> dict[str, Any]:
    """Raises ValueError if the file is damaged, and OSError if it cannot be read."""
    data = files.read_if_present(list_file(), files.ANY_SIZE)
    if not data:
        return {"version": VERSION, "projects": {}}
    import tomllib

    document = tomllib.loads(data.decode("utf-8-sig"))
    if not isinstance(document.setdefault("projects", {}), dict):
        raise ValueError("projects is not a table")
    return document


def read() -> list[Known]:
    """The most recently added or moved comes last."""
    try:
        entries = _load()["projects"]
    except (OSError, ValueError, RecursionError):
        return []
    found = []
    for project_id, entry in entries.items():
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if is_id(project_id):
                found.append(Known(project_id, _root_in(entry)))
    return found


def _root_in(entry: dict[str, str]) -> str:
    if "root_bytes" in entry:
        return os.fsdecode(bytes.fromhex(entry["root_bytes"]))
    return os.fsdecode(entry["root"].encode())


def _entry_for(root: str) -> dict[str, str]:
    try:
        return {"root": os.fsencode(root).decode()}
    except UnicodeDecodeError:
        return {"root_bytes": os.fsencode(root).hex()}  # TOML holds only UTF-8.


def has(project_id: str) -> bool:
    """Every read asks this, so it does without the TOML parser, which is slow to import."""
    try:
        return f"[projects.{project_id}]".encode() in files.read(list_file(), files.ANY_SIZE)
    except OSError:
        return False


def put(project: Known) -> None:
    """Add a project, or give it its new root. A list that cannot be written is left alone."""
    import tomli_w

    with suppress(OSError):
        files.make_folder(dirs.state(), 0o700)
        with locking.locked(dirs.state(), LOCK_SECONDS):
            try:
                document = _load()
            except (ValueError, RecursionError):
                # Each project is added again at its next read.
                os.replace(list_file(), f"{list_file()}.damaged-{time.time_ns()}")
                document = _load()
            earlier = document["projects"].pop(project.id, None)
            entry = _entry_for(project.root)
            if isinstance(earlier, dict):
                earlier.pop("root_bytes", None)
                entry = earlier | entry  # A later lore may have added keys.
            document["projects"][project.id] = entry
            files.replace(list_file(), tomli_w.dumps(document).encode(), 0o600)
