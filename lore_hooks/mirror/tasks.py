"""Index the tasks of each memory's cues, for searches only."""

import sqlite3
from collections.abc import Callable

from lore_hooks.mirror import indexer, spellings
from lore_hooks.state import cues
from lore_hooks.util import masking, text

_LISTED = """SELECT id, memory, tasks.digest FROM files LEFT JOIN tasks USING (memory)
    WHERE memory IS NOT NULL"""


def update(db: sqlite3.Connection, project_id: str, pause: Callable[[], None]) -> None:
    written = cues.read(project_id)
    for memory_id, rowid, before in db.execute(_LISTED).fetchall():
        tasks = []
        if memory_id in written:
            tasks = [text.encodable(task) for task in written[memory_id].tasks]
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
