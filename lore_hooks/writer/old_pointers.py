"""Put a restored memory's line back into an index, as an earlier version of that index had it."""

import math
import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

from lore_hooks.history import versions
from lore_hooks.history.database import History
from lore_hooks.history.versions import DELETED, Version
from lore_hooks.memories import index_edits, pointers
from lore_hooks.memories.store import Store
from lore_hooks.util import text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import targets


class _OldIndex:
    def __init__(self, seen: float, lines: list[str], folder: str) -> None:
        self.seen = seen
        self._folder = folder
        self.lines = lines

    @cached_property
    def listed(self) -> set[str]:
        return pointers.listed(self.lines, self._folder)


class OldIndexes:
    """The kept versions of one index file."""

    def __init__(self, db: History, store: Store, file_name: str) -> None:
        self._store = store
        self._file_name = file_name
        self._folder = pointers.folder_of(file_name)
        self._newest_first = []
        index_id = store.prefix + text.from_file_name(file_name[:-3])
        for version in reversed(versions.of(db, index_id)):
            with suppress(ValueError, LoreError):
                if version.change != DELETED:
                    lines = Document.of(versions.data(db, version)).lines
                    self._newest_first.append(_OldIndex(version.seen, lines, self._folder))

    def with_pointers(self, lines: list[str], memories: Sequence[Version]) -> list[str]:
        """Return the lines with each memory's pointer in its old wording, if it ever had one."""
        by_index: dict[_OldIndex, list[Collection[str]]] = {}
        lost = []
        for memory in memories:
            link_names = targets.link_names(self._store, memory.key, memory.name)
            names = targets.names_in(self._store, self._file_name, link_names)
            if old := self._listing(memory, names):
                by_index.setdefault(old, []).append(names)
                target = posixpath.relpath(f"/{memory.key}.md", f"/{self._folder}")
                lost.append(index_edits.Entry(target, names, memory.name, memory.description))
        for old, own in by_index.items():
            lines = index_edits.with_pointers_from(old.lines, lines, own, self._folder)
        # One that shared its line with other links gets a line of its own.
        return index_edits.with_missing_pointers(lines, lost, self._folder)

    def _listing(self, memory: Version, names: Collection[str]) -> _OldIndex | None:
        """Return the last index that listed the memory while it had this text, or else the next."""
        listing = [one for one in self._newest_first if not one.listed.isdisjoint(names)]
        for one in listing:
            if one.seen < (memory.replaced or math.inf):
                return one
        return next(reversed(listing), None)


def without(index: bytes, names: Collection[str], folder: str = "") -> bytes:
    """The index without these notes' pointers, and else byte for byte."""
    try:
        document = Document.of(index)
    except ValueError:
        return index
    lines = index_edits.without_pointer(document.lines, names, folder)
    if lines == document.lines:
        return index
    return document.with_text("".join(line + "\n" for line in lines))
