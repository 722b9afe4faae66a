"""Put one memory into the mirror's tables, or take it out."""

import math
import os
import sqlite3
from collections import Counter
from collections.abc import Callable

from lore_hooks.memories import pointers
from lore_hooks.memories.memory import INDEX
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Note
from lore_hooks.search import terms
from lore_hooks.state import branches
from lore_hooks.util import masking

# How many times a word in the name or description counts when changes are compared.
HEADLINE_WEIGHT = 3
MERGE_PAGES = 200
_LAST_SECOND = 253402300799  # Of the year 9999, where RFC 3339 ends.


def add(db: sqlite3.Connection, file: File, note: Note, digest: str) -> int:
    raw = [note.name, note.description or "", note.content, file.id]
    raw += [file.path, note.type or "", note.branch or ""]
    masked = [masking.mask(field) for field in raw]
    name, description, body, masked_id = masked[:4]
    stem = masked_id.partition(":")[2]
    modified = min(max(note.modified or file.modified, 0), _LAST_SECOND)
    row: list[object] = [file.id, file.store.source, note.name, note.description, note.type]
    row += [os.fsencode(file.path), modified, note.branch, digest]
    row += [branches.key_for(file.id, note.origin), note.origin, masked != raw, note.content]
    rowid = db.execute(f"INSERT INTO memories VALUES ({', '.join('?' * len(row))})", row).lastrowid
    assert rowid is not None

    # Only masked text is indexed, so no query or reason can spell out a secret.
    if note.type == INDEX:
        # Its pointers repeat the other memories, and would match whatever they match.
        body = "\n".join(pointers.own_facts(body.split("\n")).values())
    title = name if terms.words(name)[0] == terms.words(stem)[0] else f"{name} {stem}"
    columns = [
        [*ordered, *joined] for ordered, joined in map(terms.words, (title, description, body))
    ]
    db.execute(
        "INSERT INTO search (rowid, name, description, body) VALUES (?, ?, ?, ?)",
        [rowid, *map(" ".join, columns)],
    )
    weights = terms.weights(Counter((columns[0] + columns[1]) * HEADLINE_WEIGHT + columns[2]))
    length = math.hypot(*weights.values())
    thousandths = (str(round(1000 * weight / length)) for weight in weights.values())
    db.execute(
        "INSERT INTO terms (rowid, words, weights) VALUES (?, ?, ?)",
        [rowid, " ".join(weights), " ".join(thousandths)],
    )
    db.executemany(
        "INSERT INTO mentions VALUES (?, ?, ?)",
        [
            (path.rpartition("/")[2], path, rowid)
            for path in terms.paths(f"{name}\n{description}\n{body}")
        ],
    )
    return rowid


def remove(db: sqlite3.Connection, rowid: int | None) -> None:
    if rowid is None:
        return
    for table in ("memories", "search", "terms"):
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", [rowid])
    db.execute("DELETE FROM mentions WHERE memory = ?", [rowid])
    db.execute("INSERT INTO unscrubbed VALUES (?)", [rowid])


def scrub(db: sqlite3.Connection, pause: Callable[[], None]) -> None:
    """FTS5 only marks a deleted row's words as gone, until its segments are merged.

    It merges in steps and calls `pause` between them, so that a hook need not do it all.
    """
    if not db.execute("SELECT 1 FROM unscrubbed").fetchone():
        return
    for table in ("search", "terms"):
        merge = f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)"
        while True:
            before = db.total_changes
            db.execute(merge, [-MERGE_PAGES])  # Negative: until all segments are one.
            if db.total_changes - before < 2:  # How FTS5 says that nothing was left to do.
                break
            pause()
    db.execute("DELETE FROM unscrubbed")
