"""Where a commit moved a file to."""

import os

from dulwich.diff_tree import CHANGE_RENAME, RenameDetector
from dulwich.object_store import BaseObjectStore
from dulwich.objects import Blob, Commit, ObjectID, RawObjectID, ShaFile

from lore_hooks.git import blobs
from lore_hooks.git.objects import Objects, diff

MAX_BLOB_BYTES = 4 * 1024 * 1024
# The detector asks for each added file once for each deleted one, so small ones are kept.
MAX_KEPT_BYTES = 64 * 1024


class _SmallBlobs(BaseObjectStore):
    """For dulwich's rename detector, which would unpack every added and deleted file."""

    def __init__(self, objects: Objects, blob_ids: set[bytes | None]) -> None:
        super().__init__(object_format=objects.object_format)
        self.objects = objects
        self.blob_ids = blob_ids
        self.skipped: set[bytes] = set()
        self.kept: dict[bytes, Blob] = {}

    def __getitem__(self, name: ObjectID | RawObjectID) -> ShaFile:
        if name not in self.blob_ids:
            return self.objects[name]
        if name in self.kept:
            return self.kept[name]
        data = blobs.read(self.objects, name, MAX_BLOB_BYTES)
        if data is None:
            self.skipped.add(name)
            data = name  # Use the id as its text, which matches no other file.
        blob = Blob.from_string(data)
        if len(data) <= MAX_KEPT_BYTES:
            self.kept[name] = blob
        return blob


def new_path(objects: Objects, older: Commit, newer: Commit, path: str) -> str | None:
    """None if the file was deleted. KeyError if its text is not there to compare."""
    before = {}
    blob_ids: set[bytes | None] = set()
    for name, old, new in diff(objects, older.tree, newer.tree):
        before[name] = old
        blob_ids.update((old, new))
    store = _SmallBlobs(objects, blob_ids)
    wanted = os.fsencode(path)
    for change in RenameDetector(store).changes_with_renames(older.tree, newer.tree):
        if change.type == CHANGE_RENAME and change.old and change.new and change.old.path == wanted:
            return os.fsdecode(change.new.path)
    if before.get(wanted) in store.skipped:
        raise KeyError(path)
    return None
