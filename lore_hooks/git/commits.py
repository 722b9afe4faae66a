"""Commits, and where a branch left another."""

import heapq
import re
from typing import NamedTuple

from lore_hooks.git.objects import Objects
from lore_hooks.util.errors import LoreError

MAX_COMMITS = 2000
MAX_SUBJECT_BYTES = 200


class Commit(NamedTuple):
    id: bytes
    tree: bytes
    parents: list[bytes]
    time: int
    subject: bytes


def read(objects: Objects, commit_id: bytes) -> Commit:
    """KeyError if it is missing."""
    header, _, message = objects.read(commit_id, b"commit").partition(b"\n\n")
    first, *others = header.split(b"\n")
    parents = []
    time = 0
    for line in others:
        key, _, value = line.partition(b" ")
        if key == b"parent":
            parents.append(value)
        elif key == b"committer":
            time = _time(value)
    subject = message[:MAX_SUBJECT_BYTES].partition(b"\n")[0]
    return Commit(commit_id, first.removeprefix(b"tree "), parents, time, subject)


def _time(committer: bytes) -> int:
    """Old histories have commits whose date is mangled, and git takes that for 0."""
    found = re.match(rb" *(\d{1,19})", committer.rpartition(b">")[2])
    if not found:
        return 0
    return int(found[1])


def fork_point(objects: Objects, head: bytes, tips: list[bytes]) -> tuple[bytes, list[bytes]]:
    """The newest ancestor of `head` that one of `tips` has too, and the subjects since then.

    The subjects are those of `head`'s own commits, newest first and without merges.
    """
    # Each commit has a bit for each side that reaches it.
    ours = 1
    theirs = 2
    sides: dict[bytes, int] = {}
    subjects: dict[bytes, bytes] = {}
    queue: list[tuple[int, int, bytes, list[bytes]]] = []

    def reach(commit_id: bytes, side: int) -> None:
        known = sides.get(commit_id, 0)
        if known | side == known:
            return
        sides[commit_id] = known | side
        try:
            found = read(objects, commit_id)
        except KeyError:
            return  # The edge of a shallow clone.
        if len(found.parents) < 2:
            subjects[commit_id] = found.subject
        heapq.heappush(queue, (-found.time, len(sides), commit_id, found.parents))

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
