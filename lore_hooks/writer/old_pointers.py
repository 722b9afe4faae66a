"""Put a restored note's line back into the index, as an earlier index had it."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

from lore_hooks.history import versions
from lore_hooks.history.database import History
from lore_hooks.history.versions import DELETED, Version
from lore_hooks.memories import index_edits, pointers
from lore_hooks.memories.store import Store
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import paths


class _OldIndex:
    def __init__(self, seen: float, lines: list[str]) -> None:
        self.seen = seen
        self.lines = lines

    @cached_property
    def listed(self) -> set[str]:
        return pointers.listed(self.lines)


class OldIndexes:
    def __init__(self, db: History, store: Store) -> None:
        self._store = store
        self._newest_first = []
        index_id = store.prefix + pointers.INDEX_FILE.removesuffix(".md")
        for version in reversed(versions.of(db, index_id)):
            with suppress(ValueError, LoreError):
                if version.change != DELETED:
                    lines = Document.of(versions.data(db, version)).lines
                    self._newest_first.append(_OldIndex(version.seen, lines))

    def _for(self, note: Version) -> _OldIndex | None:
        """The last index that listed the note while it had this text, or else the next one."""
        names = self._names(note)
        listing = [one for one in self._newest_first if not one.listed.isdisjoint(names)]
        for one in listing:
            if one.seen < (note.replaced or math.inf):
                return one
        return next(reversed(listing), None)

    def with_pointers(
        self, lines: list[str], notes: Sequence[Version], *, replace: bool
    ) -> list[str]:
        """`replace` also gives the old wording to a pointer that is there."""
        listed = pointers.listed(lines)
        by_index: dict[_OldIndex, list[Version]] = {}
        for note in notes:
            old = self._for(note)
            if old and (replace or listed.isdisjoint(self._names(note))):
                by_index.setdefault(old, []).append(note)
        for old, own in by_index.items():
            every_name = {name for note in own for name in self._names(note)}
            if index_edits.without_pointer(old.lines, every_name) == lines:
                lines = old.lines
                continue
            for note in own:
                lines = index_edits.with_pointer_from(old.lines, lines, self._names(note))
                # One that shared its line with other links gets a line of its own.
                lines = self.with_any_pointer(lines, note, f"{note.key}.md")
        return lines

    def with_any_pointer(self, lines: list[str], note: Version, file_name: str) -> list[str]:
        line = index_edits.pointer_line(note.name, file_name, note.description)
        names: Collection[str] = [file_name[:-3]]
        if file_name[:-3] == note.key:
            names = self._names(note)
        return index_edits.with_pointer(lines, names, line, None)

    def _names(self, note: Version) -> tuple[str, ...]:
        return paths.link_names(self._store, note.key, note.name)


def without(index: bytes, names: Collection[str]) -> bytes:
    """The index without these notes' pointers, and else byte for byte."""
    try:
        document = Document.of(index)
    except ValueError:
        return index
    lines = index_edits.without_pointer(document.lines, names)
    if lines == document.lines:
        return index
    return document.with_text("".join(line + "\n" for line in lines))
