"""Record what setting lore up found and made, so that removing lore can undo it.

The record is `footprint.json` in the state folder, plus two tables in each clone. Lore can remove
its entries without it, so a record that cannot be read counts as empty, and a failure to write one
is ignored.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from lore_hooks.state import storage
from lore_hooks.util import dirs

VERSION = 1
_LOCK_SECONDS = 5


@dataclass
class EmptyParts:
    """What was empty in one of an agent's files before lore added to it."""

    # The text of each empty JSON container, by the keys that lead to it.
    containers: dict[tuple[str, ...], str] = field(default_factory=dict)
    # The file's bytes, if it was there and held only white space.
    blank: bytes | None = None


@dataclass
class Footprint:
    """The folders that lore made, and the agents' files that it edited."""

    # The folders that did not exist before.
    folders: set[Path] = field(default_factory=set)
    edited: dict[Path, EmptyParts] = field(default_factory=dict)


def own_folders() -> list[Path]:
    """Return lore's cache, config and state folders."""
    return list(dict.fromkeys([dirs.cache(), dirs.config(), dirs.state()]))


def missing_folders(folders: Iterable[Path]) -> set[Path]:
    """Return those of these folders and their ancestors that do not exist."""
    found: set[Path] = set()
    for folder in folders:
        found.update(path for path in (folder, *folder.parents) if not os.path.lexists(path))
    return found


def remove_empty_folders(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def read() -> Footprint:
    """Return the recorded footprint, or an empty one if it cannot be read."""
    return _from_json(storage.read_json(_path()))


def add(folders: Iterable[Path] = (), edited: dict[Path, EmptyParts] | None = None) -> None:
    """Record new folders and edited files.

    Lore's own folders are recorded too if they are missing, since any later read may make them.
    """
    new_folders = {*folders, *missing_folders(own_folders())}
    if not edited and new_folders <= read().folders:
        return
    with suppress(OSError), _updating() as record:
        record.folders |= new_folders
        record.edited |= edited or {}


def forget_files(paths: list[Path]) -> None:
    """Forget files that lore no longer uses, and remove the empty folders made for them.

    If nothing else of lore's is left, the record and lore's own folders are removed too.
    """
    if not os.path.exists(_path()):
        return
    with suppress(OSError):
        with _updating() as record:
            for path in paths:
                record.edited.pop(path, None)
                made = record.folders.intersection(path.parents)
                remove_empty_folders(made)
                record.folders -= missing_folders(made) - missing_folders(own_folders())
        kept = [path for folder in own_folders() for path in folder.glob("*")]
        if not record.edited and kept == [_path()]:
            _path().unlink()
            remove_empty_folders(record.folders)


def add_git_folder(common_dir: str, folder: Path) -> None:
    """Record a folder that is about to be made in the git directory.

    The record is kept in the clone, so that it moves with it.
    """
    names = [os.path.relpath(path, common_dir) for path in missing_folders([folder])]
    storage.add_to_table(common_dir, "made-folders", dict.fromkeys(names, ""))


def remove_git_folders(common_dir: str) -> None:
    """Remove the folders that `add_git_folder` recorded, if they are empty."""
    names = storage.read_table(common_dir, "made-folders")
    folders = [Path(os.path.abspath(Path(common_dir, name))) for name in names if "\0" not in name]
    remove_empty_folders(folder for folder in folders if dirs.is_inside(folder, common_dir))


def has_hooks(common_dir: str) -> bool:
    """Return whether the plain git hooks are on record as installed in this clone."""
    return "installed" in storage.read_table(common_dir, "hooks")


def set_has_hooks(common_dir: str, is_installed: bool) -> None:
    if is_installed != has_hooks(common_dir):
        table = {"version": str(VERSION)} | ({"installed": ""} if is_installed else {})
        storage.update_table(common_dir, "hooks", lambda _: table)


def _path() -> Path:
    return dirs.state() / "footprint.json"


def _as_path(text: str) -> Path:
    if b"\0" in os.fsencode(text):
        raise ValueError("not a path")
    return Path(text)


def _from_json(document: storage.JsonObject) -> Footprint:
    try:
        found = Footprint({_as_path(folder) for folder in document["folders"]})
        for path, entry in document["edited"].items():
            before = EmptyParts({tuple(keys): str(text) for keys, text in entry["containers"]})
            if "blank" in entry:
                before.blank = bytes.fromhex(entry["blank"])
            found.edited[_as_path(path)] = before
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Footprint()
    return found


def _to_json(record: Footprint) -> storage.JsonObject:
    edited = {}
    for path, before in record.edited.items():
        entry: dict[str, object] = {"containers": list(before.containers.items())}
        if before.blank is not None:
            entry["blank"] = before.blank.hex()
        edited[str(path)] = entry
    return {"version": VERSION, "folders": sorted(map(str, record.folders)), "edited": edited}


@contextmanager
def _updating() -> Iterator[Footprint]:
    with storage.updating(_path(), storage.read_json, _LOCK_SECONDS) as document:
        record = _from_json(document)
        yield record
        document.clear()
        document.update(_to_json(record))
