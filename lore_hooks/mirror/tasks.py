"""Index the tasks of each memory's cues, for searches only."""

import os
import sqlite3
from collections.abc import Callable

from lore_hooks import masking
from lore_hooks.mirror import indexer, spellings
from lore_hooks.state import cues
from lore_hooks.util import text

# Takes a memory's id, its path and the folder that it names, if any.
CuesOf = Callable[[str, str, str | None], cues.Cues | None]

_LISTED = """SELECT id, path, folder, memory, tasks.digest FROM files LEFT JOIN tasks USING (memory)
    WHERE memory IS NOT NULL"""


def update(db: sqlite3.Connection, cues_of: CuesOf, pause: Callable[[], None]) -> None:
    for memory_id, path, folder, rowid, before in db.execute(_LISTED).fetchall():
        tasks = []
        written = cues_of(memory_id, os.fsdecode(path), folder)
        if written:
            tasks = [text.encodable(task) for task in written.tasks]
        digest = None
        if tasks:
            digest = text.digest("\n".join(tasks))
        if digest == before:
            continue
        words = indexer.searched_words(masking.mask("\n".join(tasks)))
        spellings.remove(db, rowid)
        db.execute("UPDATE search SET tasks = ? WHERE rowid = ?", [words, rowid])
        spellings.add(db, rowid)
        db.execute("REPLACE INTO tasks VALUES (?, ?)", [rowid, digest])
        if before:
            db.execute("INSERT INTO unscrubbed VALUES (?)", [rowid])
        pause()
