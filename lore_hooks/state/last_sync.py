"""What a project had in common with the remote when it was last synced."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state import _documents

_KEY = "last"


class LastSync(NamedTuple):
    url: str
    # The project's folder on the remote, and its store here.
    folder: str
    store: str
    # As `--name` gave it.
    name: str | None
    # The remote's commit that the store builds on.
    commit: str | None = None
    # For the paths that build on something older: the blob and its size, or None for no file.
    behind: Mapping[str, Any] = {}
    # When a sync last went through to its end.
    time: float | None = None


def _path(project_id: str) -> Path:
    return _documents.path_for(project_id, "sync")


def read(project_id: str) -> LastSync | None:
    """A record that cannot be read counts as none, and a first sync deletes nothing."""
    entry: Any = _documents.read(_path(project_id)).get(_KEY)
    try:
        last = LastSync._make(entry[key] for key in LastSync._fields)
    except (TypeError, KeyError):
        return None
    if not isinstance(last.behind, dict) or not all(map(_is_older_file, last.behind.values())):
        return None
    if not isinstance(last.folder, str) or not isinstance(last.name, str | None):
        return None
    if last.commit is not None and not _is_object_id(last.commit):
        return None
    if last.time is not None and not _documents.is_time(last.time):
        return None
    return last


def _is_object_id(value: object) -> bool:
    return isinstance(value, str) and value.isalnum()


def _is_older_file(value: object) -> bool:
    if value is None:
        return True
    if not isinstance(value, list) or len(value) != 2:
        return False
    blob, size = value
    return _is_object_id(blob) and isinstance(size, int | None)


def put(project_id: str, last: LastSync) -> None:
    _documents.update(_path(project_id), lambda entries: entries.update({_KEY: last._asdict()}))
