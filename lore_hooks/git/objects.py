"""Commits, trees and blobs, through dulwich's object store alone."""

import heapq
import os
import re
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager

from dulwich.diff_tree import tree_changes
from dulwich.object_format import SHA1, SHA256, ObjectFormat
from dulwich.object_store import BaseObjectStore, DiskObjectStore
from dulwich.objects import Commit, ObjectID, TreeEntry

from lore_hooks.git.layout import Layout
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError

MAX_COMMITS = 2000
MAX_SUBJECT_BYTES = 200

# A path, and the ids of its blob before and after; None where there is none.
FileChange = tuple[bytes, bytes | None, bytes | None]

_SHA256 = re.compile(rb'(?im)^[ \t]*(?:\[extensions\][ \t]*)?objectformat[ \t]*=[ \t]*"?sha256')


class Objects(DiskObjectStore):
    """dulwich opens every alternate as SHA-1, and follows a circle of them without end."""

    def __init__(self, folder: str, object_format: ObjectFormat) -> None:
        super().__init__(folder, object_format=object_format)
        self.borrowed: list[Objects] = []

    @property
    def alternates(self) -> list[BaseObjectStore]:
        return list(self.borrowed)

    def close(self) -> None:
        for store in self.borrowed:
            store.close()
        super().close()


def _alternates(folder: str) -> list[str]:
    """Every folder that this one borrows objects from, directly or not."""
    folders = [os.path.realpath(folder)]
    seen = set(folders)
    for borrower in folders:  # The list grows as it is read.
        for line in files.read_line(os.path.join(borrower, "info", "alternates")).splitlines():
            lender = os.path.join(borrower, line)
            if not os.path.isdir(lender):
                continue  # A comment, or a repository that is gone.
            lender = os.path.realpath(lender)
            if lender not in seen:
                seen.add(lender)
                folders.append(lender)
    return folders[1:]


def _object_format(config: bytes) -> ObjectFormat:
    if _SHA256.search(config):
        return SHA256
    return SHA1


@contextmanager
def open_objects(layout: Layout) -> Iterator[Objects]:
    """The object store. Whatever dulwich cannot read in it becomes a LoreError."""
    if not layout.common_dir:
        raise LoreError(f"{layout.top} is not a git repository")
    folder = os.path.join(layout.common_dir, "objects")
    try:
        config = files.read_if_present(os.path.join(layout.common_dir, "config"), files.ANY_SIZE)
        object_format = _object_format(config or b"")
        with closing(Objects(folder, object_format)) as objects:
            objects.borrowed = [Objects(lender, object_format) for lender in _alternates(folder)]
            yield objects
    except LoreError:
        raise
    except KeyError as error:
        raise LoreError("a git object is missing (a partial or shallow clone?)") from error
    except Exception as error:  # dulwich has no common base class for damaged data.
        raise LoreError(f"git's data cannot be read ({type(error).__name__})") from error


def commit(objects: DiskObjectStore, commit_id: bytes) -> Commit:
    found = objects[ObjectID(commit_id)]
    if not isinstance(found, Commit):
        raise KeyError(commit_id)
    return found


def diff(objects: DiskObjectStore, old: bytes | None, new: bytes) -> Iterator[FileChange]:
    """The files that differ between two trees."""
    old_tree = None
    if old:
        old_tree = ObjectID(old)
    for change in tree_changes(objects, old_tree, ObjectID(new)):
        entry = change.new or change.old
        assert entry is not None
        yield entry.path, _blob_id(change.old), _blob_id(change.new)


def _blob_id(entry: TreeEntry | None) -> bytes | None:
    if not entry or stat.S_ISDIR(entry.mode):
        return None
    return entry.sha


def fork_point(
    objects: DiskObjectStore, head: bytes, tips: list[bytes]
) -> tuple[bytes, list[bytes]]:
    """The newest ancestor of `head` that one of `tips` has too, and the subjects since then.

    The subjects are those of `head`'s own commits, newest first and without merges.

    dulwich's merge base needs a `Repo` and has no bound on its work.
    """
    # Each commit has a bit for each side that reaches it.
    ours = 1
    theirs = 2
    sides: dict[bytes, int] = {}
    subjects: dict[bytes, bytes] = {}
    queue: list[tuple[int, int, bytes, list[ObjectID]]] = []

    def reach(commit_id: bytes, side: int) -> None:
        known = sides.get(commit_id, 0)
        if known | side == known:
            return
        sides[commit_id] = known | side
        try:
            found = commit(objects, commit_id)
        except KeyError:
            return  # The edge of a shallow clone.
        if len(found.parents) < 2:
            subjects[commit_id] = (found.message or b"")[:MAX_SUBJECT_BYTES].partition(b"\n")[0]
        heapq.heappush(queue, (-found.commit_time, len(sides), commit_id, found.parents))

    reach(head, ours)
    for tip in tips:
        reach(tip, theirs)
    # Commits of one second have no order by date, so every candidate of that second is kept
    # until it is known which of them are ancestors of another.
    shared: dict[bytes, int] = {}
    superseded: set[bytes] = set()
    for _ in range(MAX_COMMITS):
        if not queue or (shared and queue[0][0] > min(shared.values())):
            break
        age, _, commit_id, parents = heapq.heappop(queue)
        if sides[commit_id] == ours | theirs:
            shared[commit_id] = age
            superseded.update(parents)
        for parent in parents:
            reach(parent, sides[commit_id])
    for commit_id in shared:
        if commit_id not in superseded:
            own = [subject for one, subject in subjects.items() if sides[one] == ours]
            return commit_id, own
    raise LoreError(f"no commit shared with the default branch was found within {MAX_COMMITS}")
