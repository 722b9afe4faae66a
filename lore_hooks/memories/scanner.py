"""List a store's Markdown files, without opening them.

Open a folder, to look at many of its files.

One look at all of a project's stores, and what it says about a file that it did not find.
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
        now = time.time_ns()
        return all(abs(now - moment) > SETTLE_NANOSECONDS for moment in self.stamp[:2])


def scan(store: Store, warn: Callable[[str], None]) -> list[File]:
    found: dict[str, File] = {}
    boundary = None
    if store.confined:
        boundary = os.path.realpath(store.folder)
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
                cause = stamp.strerror
                if os.path.islink(path):
                    cause = "a broken link"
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


def _without_ignored(
    store: Store, found: dict[str, File], warn: Callable[[str], None]
) -> list[File]:
    ignored = ignore_patterns.matching(
        store.ignored, list(found), lambda warning: warn(f"in {store.folder}, {warning}")
    )
    return [file for key, file in found.items() if key not in ignored]


def _entries(
    folder: str, visited: set[object], room: int
) -> dict[str, Stamp | OSError | None] | None:
    """A subfolder has no stamp. None if there are more entries than `room`."""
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


class _OpenFolder(NamedTuple):
    # The same by whichever link it was reached.
    identity: object
    # A file in it is `prefix + name`, from `descriptor`.
    prefix: str
    descriptor: int | None

    def names(self) -> list[str]:
        if self.descriptor is None:
            return os.listdir(self.prefix)
        return os.listdir(self.descriptor)


@contextmanager
def _open_folder(path: str) -> Iterator[_OpenFolder]:
    if system.IS_WINDOWS:
        # It cannot open a folder, and on some drives every inode is 0.
        yield _OpenFolder(os.path.realpath(path), path + os.sep, None)
        return
    # Through a descriptor, the kernel need not walk the whole path again for each file.
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        status = os.fstat(descriptor)
        yield _OpenFolder((status.st_dev, status.st_ino), "", descriptor)
    finally:
        os.close(descriptor)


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


def _fingerprint(files: Sequence[File]) -> bytes:
    if not files:
        return b""
    stores, _, paths, stamps = zip(*files, strict=True)
    prefixes = [(store.prefix, str(store.folder)) for store, _ in groupby(stores)]
    return marshal.dumps([paths, stamps, prefixes], 2)  # Later formats depend on reference counts.
