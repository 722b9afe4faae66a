"""One look at all of a project's stores, and what it says about a file that it did not find."""

import marshal
import os
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from lore_hooks.memories import scanner
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Store
from lore_hooks.util.errors import LoreError


class Place(NamedTuple):
    """Where a memory's file is, or was."""

    id: str
    store_folder: str
    path: str

    @classmethod
    def of(cls, file: File) -> "Place":
        return cls(file.id, str(file.store.folder), file.path)


class Survey(NamedTuple):
    files: list[File]
    stores: list[Store]
    sources_off: Collection[str]
    # Every file's path and stamp in one value, which is far cheaper to compare than rows.
    fingerprint: bytes = b""

    def is_gone(self, memory_id: str, path: str) -> bool:
        """Whether the file no longer exists, even if its store is not the one in use."""
        source = memory_id.partition(":")[0].partition("@")[0]
        return source not in self.sources_off and is_gone(path)

    def was_deleted(self, place: Place) -> bool:
        """False for a file that was merely not looked at, or could not be."""
        prefix = place.id.partition(":")[0]
        if not self.is_gone(place.id, place.path):
            return False
        if any(str(store.folder) == place.store_folder for store in self.stores):
            return True
        if any(store.prefix == f"{prefix}:" for store in self.stores):
            return False  # These ids now come from another folder.
        # Most agents' stores are found only while they exist.
        return is_gone(place.store_folder)


def is_gone(path: str) -> bool:
    """False where that cannot be known: behind a closed folder, or a link to a missing disk."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError:
        return False
    else:
        return False
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.path.exists(path)


def survey(
    stores: Sequence[Store],
    sources_off: Collection[str],
    warn: Callable[[str], None],
    essential_prefix: str,
) -> Survey:
    """A store that is refused costs a warning, unless it is the essential one."""
    found = Survey([], [], sources_off)
    for store in stores:
        try:
            files = scanner.scan(store, warn)
        except LoreError as error:
            if store.prefix == essential_prefix:
                raise
            warn(str(error))
            continue
        # A setting can name a folder that lies in another store.
        if files and found.files:
            listed = {file.path for file in found.files}
            files = [file for file in files if file.path not in listed]
        found.files.extend(files)
        found.stores.append(store)
    return found._replace(fingerprint=_fingerprint(found.files))


def _fingerprint(files: Sequence[File]) -> bytes:
    if not files:
        return b""
    stores, _, paths, stamps = zip(*files, strict=True)
    prefixes = [(store.prefix, str(store.folder)) for store, _ in groupby(stores)]
    return marshal.dumps([paths, stamps, prefixes], 2)  # Later formats depend on reference counts.
