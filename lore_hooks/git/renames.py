"""Where a commit moved a file to.

dulwich's detector compares every deleted file with every added one. This looks for one file.
"""

import os
from collections.abc import Iterable

from lore_hooks.git.deletions import Difference
from lore_hooks.git.objects import Objects

MAX_BLOB_BYTES = 4 * 1024 * 1024
# The share of its text that a moved file keeps.
MIN_KEPT = 0.6
# For all the questions that one `Renames` is asked.
MAX_BLOBS = 1500
MAX_BYTES = 12 * 1024 * 1024
MAX_COMPARISONS = 20_000
# The ids of an empty file, which is like any other empty file.
_EMPTY = (
    b"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    b"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class UnknownError(Exception):
    """The file may have moved, but its text is not there to compare, or it fits several."""


class Renames:
    def __init__(self, objects: Objects) -> None:
        self.was_cut = False
        self._objects = objects
        self._lines: dict[bytes, tuple[frozenset[bytes], int] | None] = {}
        self._bytes_read = 0
        self._comparisons = 0

    def new_path(self, change: Difference, path: str) -> str | None:
        """None if the file was deleted."""
        blob = change.deleted[path]
        targets = self._likest(path, blob, change.added)
        if not targets:
            return None
        if len(targets) > 1:
            raise UnknownError
        target = targets[0]
        # The new file may have come from another that went in the same commit.
        sources = self._likest(target, change.added[target], change.deleted)
        if path not in sources:
            return None
        return target

    def _likest(self, path: str, blob: bytes, files: dict[str, bytes]) -> list[str]:
        if not blob or not files:
            return []
        found = [other for other, other_blob in files.items() if other_blob == blob]
        if found and blob in _EMPTY:
            raise UnknownError
        if not found:
            name = "/" + os.path.basename(path)
            namesakes = [other for other in files if f"/{other}".endswith(name)]
            found = self._similar(blob, namesakes, files) or self._similar(blob, files, files)
        endings = {other: _shared_ending(path, other) for other in found}
        longest = max(endings.values(), default=0)
        return [other for other in found if endings[other] == longest]

    def _similar(self, blob: bytes, paths: Iterable[str], files: dict[str, bytes]) -> list[str]:
        """The paths whose text is most like the blob's."""
        own = self._read(blob)
        if own is None:
            raise UnknownError
        lines, size = own
        scores = {}
        for path in sorted(paths):
            other = self._read(files[path])
            if other is None:
                continue
            other_lines, other_size = other
            larger = max(size, other_size, 1)
            if min(size, other_size) >= MIN_KEPT * larger:
                scores[path] = sum(map(len, lines & other_lines)) / larger
        best = max([MIN_KEPT, *scores.values()])
        return [path for path, score in scores.items() if score == best]

    def _read(self, blob: bytes) -> tuple[frozenset[bytes], int] | None:
        """The blob's different lines, and their length. None if it is too large."""
        self._comparisons += 1
        self._stop_if(self._comparisons > MAX_COMPARISONS)
        if not blob or blob in self._lines:
            return self._lines.get(blob)
        self._stop_if(len(self._lines) >= MAX_BLOBS or self._bytes_read > MAX_BYTES)
        try:
            data = self._objects.blob(blob, MAX_BLOB_BYTES)
        except KeyError:  # A partial clone lacks it.
            raise UnknownError from None
        self._lines[blob] = None
        if data is not None:
            self._bytes_read += len(data)
            lines = frozenset(data.splitlines())
            self._lines[blob] = lines, sum(map(len, lines))
        return self._lines[blob]

    def _stop_if(self, is_over_limit: bool) -> None:
        if is_over_limit:
            self.was_cut = True
            raise UnknownError


def _shared_ending(one: str, other: str) -> int:
    """How many parts the two paths end in alike."""
    count = 0
    for part, other_part in zip(one.split("/")[::-1], other.split("/")[::-1], strict=False):
        if part != other_part:
            break
        count += 1
    return count
