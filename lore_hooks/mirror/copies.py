"""Tell whether a linked note only repeats one that is already listed."""

import sqlite3

from lore_hooks.memories.store import Note

SOURCE = "linked"

# A name, a description, a type and a content.
_Text = tuple[str, str | None, str | None, str]


class ListedTexts:
    """The texts are loaded only when asked about, which a project without links never does."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._unloaded: list[int] = []
        self._texts: set[_Text] = set()

    def add(self, rowid: int) -> None:
        self._unloaded.append(rowid)

    def has(self, note: Note | None, rowid: int | None) -> bool:
        """For a note that was just parsed, or else for one that is in the mirror."""
        while self._unloaded:
            self._texts.add(self._load(self._unloaded.pop()))
        if note:
            return (note.name, note.description, note.type, note.content) in self._texts
        return rowid is not None and self._load(rowid) in self._texts

    def _load(self, rowid: int) -> _Text:
        query = "SELECT name, description, type, content FROM memories WHERE rowid = ?"
        found: _Text = self._db.execute(query, [rowid]).fetchone()
        return found
