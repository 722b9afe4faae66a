"""The list of known projects: `projects.toml` in the state folder."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state._tables import LOCK_SECONDS
from lore_hooks.util import dirs, encoding, files, locking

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
    from lore_hooks.util import toml

    document = toml.parse(data)
    if not isinstance(document.setdefault("projects", {}), dict):
        raise ValueError("projects is not a table")
    return document


def _salvage() -> dict[str, Any]:
    """The entries of a damaged list that are still whole."""
    from lore_hooks.util import toml

    entries: dict[str, Any] = {}
    for block in encoding.readable(_contents()).split("[projects.")[1:]:
        entry = "[projects." + "".join(encoding.split_lines(block)[:2])
        with suppress(ValueError, RecursionError):
            entries |= toml.loads(entry)["projects"]
    return {"version": VERSION, "projects": entries}


def _contents() -> bytes:
    try:
        return files.read(list_file(), files.ANY_SIZE)
    except OSError:
        return b""


def read() -> list[Known]:
    """The most recently added or moved comes last."""
    try:
        document = _load()
    except OSError:
        return []
    except (ValueError, RecursionError):
        document = _salvage()
    found = []
    for project_id, entry in document["projects"].items():
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if is_id(project_id):
                found.append(Known(project_id, _root_in(entry)))
    return found


def _root_in(entry: dict[str, str]) -> str:
    if "root_bytes" in entry:
        root = bytes.fromhex(entry["root_bytes"])
    else:
        root = entry["root"].encode()
    if b"\0" in root:
        raise ValueError("not a path")
    return os.fsdecode(root)


def _entry_for(root: str) -> dict[str, str]:
    try:
        return {"root": os.fsencode(root).decode()}
    except UnicodeDecodeError:
        return {"root_bytes": os.fsencode(root).hex()}  # TOML holds only UTF-8.


def root_of(project_id: str, likely_root: str) -> str | None:
    """Every read asks this, so the usual answers do without the TOML parser's slow import."""
    contents = _contents()
    heading = f"[projects.{project_id}]".encode()
    if heading not in contents:
        return None
    if heading + b'\nroot = "' + os.fsencode(likely_root) + b'"\n' in contents:
        return likely_root
    for project in read():
        if project.id == project_id:
            return project.root
    return None


def put(project: Known) -> None:
    """Add a project, or give it its new root. A list that cannot be written is left alone."""
    import tomli_w

    with suppress(OSError):
        files.make_folder(dirs.state(), 0o700)
        with locking.locked(dirs.state(), LOCK_SECONDS):
            try:
                document = _load()
            except (ValueError, RecursionError):
                document = _salvage()
                os.replace(list_file(), f"{list_file()}.damaged-{time.time_ns()}")
            earlier = document["projects"].pop(project.id, None)
            entry = _entry_for(project.root)
            if isinstance(earlier, dict):
                earlier.pop("root_bytes", None)
                entry = earlier | entry  # A later lore may have added keys.
            document["projects"][project.id] = entry
            files.replace(list_file(), tomli_w.dumps(document).encode(), 0o600)
