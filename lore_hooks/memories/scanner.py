"""List the Markdown files in a project's stores, without reading them.

`scan` lists one store. `survey` lists them all, and can tell whether a file that it did not find
was deleted or is only out of reach.
"""

import marshal
import os
import stat
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from lore_hooks.memories import ignore_patterns
from lore_hooks.memories.store import Store, is_trash
from lore_hooks.util import dirs, system, text
from lore_hooks.util.errors import LoreError

MAX_FILES = 20_000
# A file this fresh can change again without its times changing, so its bytes are compared.
# Two seconds is the coarsest tick among file systems.
SETTLE_NANOSECONDS = 2_000_000_000

# The times of modification and change in nanoseconds, the size and the inode. Thousands of whole
# `stat` results would cost more to keep than to fetch.
Stamp = tuple[int, int, int, int]


class File(NamedTuple):
    """A Markdown file in a store, and its stamp at the time of the scan."""

    store: Store
    # The path in the store, without `.md`.
    key: str
    path: str
    stamp: Stamp

    @property
    def id(self) -> str:
        return text.from_file_name(self.store.prefix + self.key)

    @property
    def modified(self) -> float:
        return self.stamp[0] / 10**9

    @property
    def changed(self) -> float:
        return self.stamp[1] / 10**9

    @property
    def is_settled(self) -> bool:
        """Return whether the file is old enough that a further change would alter its stamp."""
        now = time.time_ns()
        return all(abs(now - moment) > SETTLE_NANOSECONDS for moment in self.stamp[:2])


class Place(NamedTuple):
    """Where a memory's file is, or was."""

    id: str
    store_folder: str
    path: str

    @classmethod
    def of(cls, file: File) -> "Place":
        return cls(file.id, str(file.store.folder), file.path)


class Survey(NamedTuple):
    """The files of all the stores that were scanned."""

    files: list[File]
    stores: list[Store]
    sources_off: Collection[str]
    # Every file's path and stamp in one value, which is far cheaper to compare than rows.
    fingerprint: bytes = b""

    def is_gone(self, memory_id: str, path: str) -> bool:
        """Return whether the file no longer exists, even if its store is not the one in use."""
        source = memory_id.partition(":")[0].partition("@")[0]
        return source not in self.sources_off and is_gone(path)

    def was_deleted(self, place: Place) -> bool:
        """Return whether the file was deleted, rather than not scanned or out of reach."""
        prefix = place.id.partition(":")[0]
        if not self.is_gone(place.id, place.path):
            return False
        if any(str(store.folder) == place.store_folder for store in self.stores):
            return True
        if any(store.prefix == f"{prefix}:" for store in self.stores):
            return False  # These ids now come from another folder.
        # Most agents' stores are found only while they exist.
        return is_gone(place.store_folder)


class _OpenFolder(NamedTuple):
    """A folder that is open for listing and for `stat` calls on its files."""

    # Equal for all the paths and symbolic links that lead to this folder.
    identity: object
    # A file's path is `prefix + name`, relative to `descriptor` if there is one.
    prefix: str
    descriptor: int | None

    def names(self) -> list[str]:
        return os.listdir(self.prefix if self.descriptor is None else self.descriptor)


def survey(
    stores: Sequence[Store],
    sources_off: Collection[str],
    warn: Callable[[str], None],
    essential_prefix: str,
) -> Survey:
    """Scan all the stores.

    A store that cannot be scanned is left out with a warning, unless its prefix is
    `essential_prefix`, in which case the error is raised.
    """
    found = Survey([], [], sources_off)
    for store in stores:
        try:
            files = scan(store, warn)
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


def scan(store: Store, warn: Callable[[str], None]) -> list[File]:
    """Return a store's Markdown files, with a warning for each that has to be skipped.

    Raise LoreError if the store holds more than `MAX_FILES` entries.
    """
    found: dict[str, File] = {}
    boundary = os.path.realpath(store.folder) if store.confined else None
    pending = [(str(store.folder), "")]
    room = MAX_FILES
    visited: set[object] = set()
    while pending:
        folder, prefix = pending.pop(0)
        try:
            entries = _entries(folder, visited, room)
        except OSError as error:
            if prefix or os.path.lexists(folder):
                warn(f"skipped {folder}: {error.strerror}")
            continue
        if entries is None:
            raise LoreError(
                f"{store.folder} holds over {MAX_FILES:,} files, too many for a memory store. "
                f"It was chosen by {store.chosen_by}: correct that, or move the other files."
            )
        room -= len(entries)
        for name, stamp in entries.items():
            # On other file systems, macOS keeps a file's attributes in `._NAME`.
            if stamp and (name[-3:].lower() != ".md" or name.startswith("._")):
                continue
            path = f"{folder}{os.sep}{name}"
            key = prefix + name
            if isinstance(stamp, OSError):
                cause = "a broken link" if os.path.islink(path) else stamp.strerror
                warn(f"skipped {path}: {cause}")
            elif boundary and not dirs.is_inside(os.path.realpath(path), boundary):
                warn(f"skipped {path}: a link out of a store in the working tree")
            elif stamp:
                # Of `a.md` and `a.MD` in one folder, the second keeps its extension.
                if key[:-3] not in found:
                    key = key[:-3]
                found[key] = File(store, key, path, stamp)
            elif not is_trash(name) and key not in store.skip:
                # Real folders go first, so that a file is known by its own path.
                if os.path.islink(path):
                    pending.append((path, key + "/"))
                else:
                    pending.insert(0, (path, key + "/"))
    return _without_ignored(store, found, warn)


def is_gone(path: str) -> bool:
    """Return whether the path certainly does not exist.

    That is not certain behind an unreadable folder, or behind a link to a missing disk.
    """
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


def _without_ignored(
    store: Store, found: dict[str, File], warn: Callable[[str], None]
) -> list[File]:
    if not store.ignored:
        return list(found.values())
    # The patterns are Unicode, whatever the locale makes of a file's name.
    names = {key: text.from_file_name(key) for key in found}
    ignored = ignore_patterns.matching(
        store.ignored, [*names.values()], lambda warning: warn(f"in {store.folder}, {warning}")
    )
    return [file for key, file in found.items() if names[key] not in ignored]


def _entries(
    folder: str, visited: set[object], room: int
) -> dict[str, Stamp | OSError | None] | None:
    """Return the stamp or error of each entry in a folder, with None for a subfolder.

    Return None instead if the folder has more than `room` entries.
    """
    with _open_folder(folder) as opened:
        if opened.identity in visited:
            raise OSError(None, "a link to a folder that is already listed")
        visited.add(opened.identity)
        names = opened.names()
        if len(names) > room:
            return None
        entries: dict[str, Stamp | OSError | None] = {}
        for name in sorted(names, reverse=True):
            try:
                status = os.stat(opened.prefix + name, dir_fd=opened.descriptor)
            except OSError as error:
                entries[name] = error
                continue
            if stat.S_ISDIR(status.st_mode):
                entries[name] = None
            else:
                stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
                entries[name] = stamp
        return entries


@contextmanager
def _open_folder(path: str) -> Iterator[_OpenFolder]:
    if system.IS_WINDOWS:
        # Windows cannot open a folder, and on some drives every inode is 0.
        yield _OpenFolder(os.path.realpath(path), path + os.sep, None)
        return
    # Through a descriptor, the kernel need not walk the whole path again for each file.
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        status = os.fstat(descriptor)
        yield _OpenFolder((status.st_dev, status.st_ino), "", descriptor)
    finally:
        os.close(descriptor)


def _fingerprint(files: Sequence[File]) -> bytes:
    if not files:
        return b""
    stores, _, paths, stamps = zip(*files, strict=True)
    prefixes = [(store.prefix, str(store.folder)) for store, _ in groupby(stores)]
    return marshal.dumps([paths, stamps, prefixes], 2)  # Later formats depend on reference counts.
