"""Record what a project had in common with the remote when it was last synced."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.git.layout import Layout
from lore_hooks.state import storage

_KEY = "last"
_SYNCED = "synced"


class LastSync(NamedTuple):
    """The base that the next sync compares both sides with."""

    url: str
    # The project's folder on the remote, and its store here.
    folder: str
    store: str
    # The value of `--name`, if it was given.
    name: str | None
    # The remote's commit that the store builds on.
    commit: str | None = None
    # For the paths that build on something older: the blob and its size, or None for no file.
    behind: Mapping[str, Any] = {}
    # When a sync last completed.
    time: float | None = None
    # The repository's address and first commit. None if an earlier lore wrote the record.
    repository: Mapping[str, str] | None = None
    # The other folders on the remote that the user has been told may be this project.
    told: Sequence[str] = []


def read(project_id: str) -> LastSync | None:
    """Return the last sync, or None if there is no valid record.

    Ignoring a damaged record is safe, because a first sync deletes nothing.
    """
    entry: Any = storage.read_entries(_path(project_id)).get(_KEY)
    try:
        entry = {"repository": None, "told": []} | entry
        last = LastSync._make(entry[key] for key in LastSync._fields)
    except (TypeError, KeyError):
        return None
    if not isinstance(last.repository, dict | None) or not isinstance(last.told, list):
        return None
    if not isinstance(last.behind, dict) or not all(map(_is_older_file, last.behind.values())):
        return None
    if not isinstance(last.folder, str) or not isinstance(last.name, str | None):
        return None
    if last.commit is not None and not _is_object_id(last.commit):
        return None
    if last.time is not None and not storage.is_time(last.time):
        return None
    return last


def put(project_id: str, last: LastSync) -> None:
    storage.update_entries(
        _path(project_id), lambda entries: entries.update({_KEY: last._asdict()})
    )


def mark_clone(layout: Layout, last: LastSync) -> None:
    """Mark the clone as synced, since a new clone at this path inherits the id and the record."""
    storage.add_to_table(layout.common_dir, "sync", {"version": "1", "folder": last.folder})


def is_clone_marked(layout: Layout, last: LastSync) -> bool:
    """Return whether this clone is the one that made the last sync."""
    return storage.read_table(layout.common_dir, "sync").get("folder") == last.folder


def mark_file(project_id: str, name: str) -> None:
    """Mark the project's `cues` or `mutes` file as the one that was synced."""
    storage.set_flag(storage.path_for(project_id, name), _SYNCED)


def is_same_file(project_id: str, name: str, last: LastSync) -> bool:
    """Return False if the `cues` or `mutes` file was lost or set aside since the last sync."""
    path = storage.path_for(project_id, name)
    if last.repository is None:
        # An earlier lore did not mark the file.
        return path.exists() and not storage.damaged_copies(path)
    return storage.has_flag(path, _SYNCED)


def _path(project_id: str) -> Path:
    return storage.path_for(project_id, "sync")


def _is_object_id(value: object) -> bool:
    return isinstance(value, str) and value.isalnum()


def _is_older_file(value: object) -> bool:
    if value is None:
        return True
    if not isinstance(value, list) or len(value) != 2:
        return False
    blob, size = value
    return _is_object_id(blob) and isinstance(size, int | None)
