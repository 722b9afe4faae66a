"""Sync each memory's date and branch, which are not part of its file's contents.

An earlier version of lore edits memories on the remote without updating the metadata. So an entry's
date counts only for the text whose digest it has, and other text is dated by its last commit.
"""

import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from lore_hooks import masking, recall
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state import branches
from lore_hooks.sync import remote as sync_remote
from lore_hooks.sync.merging import Files, Merged
from lore_hooks.sync.remote import Remote
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

VERSION = 1


class Stamp(NamedTuple):
    """When a memory was last modified, and the branch that it was written on."""

    modified: int
    branch: str | None


Stamps = dict[str, Stamp]


class RemoteMetadata:
    """The metadata file in one project's folder on the remote."""

    def __init__(self, project: Project, remote: Remote, folder: str) -> None:
        self._remote = remote
        self._path = sync_remote.project_path(folder, sync_remote.METADATA_FILE)
        self._prefix = sync_remote.project_path(folder, sync_remote.MEMORY_FOLDER, "")
        try:
            document = sync_remote.from_json(remote.small_file(remote.tree, self._path), self._path)
        except LoreError:
            project.warn(f"{self._path} on the remote is damaged, so it is written afresh")
            document = {}
        version = document.get("version")
        self._is_later_version = isinstance(version, int) and version > VERSION
        if self._is_later_version:
            project.warn("a later version of lore wrote the dates and branches. Upgrade lore.")
        entries = document.get("files")
        self._entries: dict[str, Any] = {}
        if isinstance(entries, dict) and not self._is_later_version:
            self._entries = {name: one for name, one in entries.items() if isinstance(one, dict)}

    @cached_property
    def _commit_times(self) -> dict[str, int]:
        return self._remote.change_times(self._prefix)

    def stamps(self, theirs: Files) -> Stamps:
        """Return the stamp of each of the remote's files."""
        # An earlier lore may also have renamed a file.
        gone = {str(e.get("digest")): e for name, e in self._entries.items() if name not in theirs}
        found = {}
        for name, data in theirs.items():
            digest = text.digest(data)
            entry = self._entries.get(name) or gone.get(digest, {})
            modified = entry.get("modified")
            if entry.get("digest") != digest or not isinstance(modified, int) or modified < 0:
                modified = self._commit_times.get(self._prefix + name, int(time.time()))
            found[name] = Stamp(modified, _valid_branch(entry.get("branch")))
        return found

    def update(self, files: Files, stamps: Stamps, skipped: set[str]) -> dict[str, bytes | None]:
        """Return the file to push, if any, for a folder that is to hold these memories."""
        entries = {name: self._entries[name] for name in skipped & self._entries.keys()}
        for name, data in files.items():
            entries[name] = {"digest": text.digest(data)} | stamps[name]._asdict()
        if entries == self._entries or self._is_later_version:
            return {}
        return {self._path: sync_remote.to_json({"version": VERSION, "files": entries})}


def local_stamps(project: Project, store: Store, names: Collection[str]) -> Stamps:
    """Return the stamps of the store's files. Like any read, this records the history."""
    known = {one.id: one.branch for one in recall.memories(project, bodies=False)}
    found = {}
    for name in names:
        modified = time.time()
        with suppress(OSError):
            modified = os.stat(store.folder / name).st_mtime
        found[name] = Stamp(
            max(int(modified), 0), _valid_branch(known.get(_memory_id(store, name)))
        )
    return found


def merge_stamps(merged: Merged, ours: Files, theirs: Files, own: Stamps, other: Stamps) -> Stamps:
    """Return the stamp of each merged file, given those of both sides."""
    found = {copy: own[name] for name, copy in merged.copies.items()}
    now = Stamp(int(time.time()), None)
    for name in merged.files.keys() - found.keys():
        data = merged.files[name]
        # After a conflict, the file of this name holds the remote's text.
        sides = [other.get(name), None if name in merged.copies else own.get(name)]
        if data == ours.get(name) != theirs.get(name):
            sides.reverse()
        stamps = [stamp for stamp in sides if stamp] or [now]
        dates = [stamp.modified for stamp in stamps]
        if data == ours.get(name) == theirs.get(name):
            # A copy is never older than its original.
            modified = min(dates)
        elif data in (ours.get(name), theirs.get(name)):
            modified = dates[0]
        else:
            modified = max(dates)
        found[name] = Stamp(modified, next((one.branch for one in stamps if one.branch), None))
    return found


def file_times(stamps: Stamps) -> dict[str, float]:
    """Return the times to give the files. The other machine's clock may be ahead."""
    now = time.time()
    return {name: min(stamp.modified, now) for name, stamp in stamps.items()}


def record_branches(project: Project, store: Store, stamps: Stamps, own: Stamps) -> None:
    """Record the branch of each memory that is new here, or whose branch has changed."""
    found = {}
    for name, stamp in stamps.items():
        if name not in own or own[name].branch != stamp.branch:
            found[branches.key_for(_memory_id(store, name), None)] = stamp.branch or ""
    branches.add_branches(project.layout, found)


def _memory_id(store: Store, name: str) -> str:
    return store.prefix + text.from_file_name(name[:-3])


def _valid_branch(value: object) -> str | None:
    """Return the value if it can be a branch's name, and holds no secret."""
    if not isinstance(value, str) or not re.fullmatch(r"[^\s~^:?*\[\\]{1,255}", value):
        return None
    return value if value.isprintable() and not masking.find_secrets(value) else None
