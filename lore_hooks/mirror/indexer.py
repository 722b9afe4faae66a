"""Put one memory into the mirror's tables, or take it out."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import INDEX
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Note
from lore_hooks.mirror import spellings
from lore_hooks.search import emoji, terms
from lore_hooks.state import branches

# How many times a word in the name or description counts when changes are compared.
HEADLINE_WEIGHT = 3
# How many pages of a full-text index one step of `scrub` merges.
MERGE_PAGES = 200
# The last second of the year 9999, which is the latest time that RFC 3339 can express.
_LAST_SECOND = 253402300799


class _Words(NamedTuple):
    """The words of each field that can be searched."""

    name: list[str]
    description: list[str]
    body: list[str]


def add(db: sqlite3.Connection, file: File, note: Note, digest: str) -> int:
    """Store and index a memory, and return its rowid."""
    # Only masked text is indexed, so no query or reason can spell out a secret.
    fields = [note.name, note.description or "", note.content, file.id]
    fields += [file.path, note.type or "", note.branch or ""]
    masked = [masking.mask(field) for field in fields]
    name, description, body, masked_id = masked[:4]
    rowid = _add_memory(db, file, note, digest, has_secret=masked != fields)

    if note.type == INDEX:
        # The links in MEMORY.md repeat the other memories, and would match whatever they match.
        own_facts = pointers.own_facts(body.split("\n"))
        body = "\n".join(own_facts.values())
    words = _Words(_words(_title(name, masked_id)), _words(description), _words(body))
    db.execute(
        "INSERT INTO search (rowid, name, description, body, tasks) VALUES (?, ?, ?, ?, '')",
        [rowid, *map(_with_emoji, words, (name, description, body))],
    )
    spellings.add(db, rowid)
    _add_weights(db, rowid, words)
    _add_mentions(db, rowid, f"{name}\n{description}\n{body}")
    globs = [(rowid, masking.mask(glob)) for glob in note.paths]
    db.executemany("INSERT INTO listed_paths VALUES (?, ?)", globs)
    return rowid


def _add_memory(
    db: sqlite3.Connection, file: File, note: Note, digest: str, *, has_secret: bool
) -> int:
    modified = note.modified or file.modified
    row = [
        file.id,
        file.store.source,
        note.name,
        note.description,
        note.type,
        os.fsencode(file.path),
        min(max(modified, 0), _LAST_SECOND),
        note.branch,
        digest,
        branches.key_for(file.id, note.origin),
        note.origin,
        has_secret,
        note.content,
    ]
    placeholders = ", ".join("?" * len(row))
    rowid = db.execute(f"INSERT INTO memories VALUES ({placeholders})", row).lastrowid
    assert rowid is not None
    return rowid


def _title(name: str, memory_id: str) -> str:
    """The memory's name, followed by its file's name if that has other words."""
    file_stem = memory_id.partition(":")[2]
    if terms.words(name)[0] == terms.words(file_stem)[0]:
        return name
    return f"{name} {file_stem}"


def _words(text: str) -> list[str]:
    ordered, joined = terms.words(text)
    return ordered + joined


def _with_emoji(words: list[str], text: str) -> str:
    return " ".join(words + emoji.find(text))


def searched_words(text: str) -> str:
    """The text as the table `search` holds it."""
    return _with_emoji(_words(text), text)


def _add_weights(db: sqlite3.Connection, rowid: int, words: _Words) -> None:
    """Store the memory's words, each with its weight in tenths."""
    headline = words.name + words.description
    weights = terms.weights(Counter(headline * HEADLINE_WEIGHT + words.body))
    tenths = map(_tenths, weights.values())
    db.execute(
        "INSERT INTO terms (rowid, words, weights, headline) VALUES (?, ?, ?, ?)",
        [rowid, " ".join(weights), " ".join(tenths), " ".join(headline)],
    )


@cache
def _tenths(weight: float) -> str:
    return str(round(10 * weight))


def _add_mentions(db: sqlite3.Connection, rowid: int, text: str) -> None:
    rows = []
    for path in terms.paths(text):
        file_name = path.rpartition("/")[2]
        rows.append((file_name, path, rowid))
    db.executemany("INSERT INTO mentions VALUES (?, ?, ?)", rows)


def remove(db: sqlite3.Connection, rowid: int | None) -> None:
    if rowid is None:
        return
    spellings.remove(db, rowid)
    for table in ("memories", "search", "terms"):
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", [rowid])
    for table in ("mentions", "lengths", "listed_paths", "tasks"):
        db.execute(f"DELETE FROM {table} WHERE memory = ?", [rowid])
    db.execute("INSERT INTO unscrubbed VALUES (?)", [rowid])


def scrub(db: sqlite3.Connection, pause: Callable[[], None]) -> None:
    """Erase the words of removed memories from the full-text indexes.

    FTS5 keeps a deleted row's words in the file until its segments are merged. This merges them
    in steps and calls `pause` between the steps, so that a hook need not do it all.
    """
    if not db.execute("SELECT 1 FROM unscrubbed").fetchone():
        return
    # A savepoint makes FTS5 write out the deletions that it holds in memory. A merge does not.
    db.execute("SAVEPOINT flush")
    db.execute("RELEASE flush")
    for table in ("search", "terms"):
        merge = f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)"
        while True:
            before = db.total_changes
            # A negative number asks FTS5 to go on merging until only one segment is left.
            db.execute(merge, [-MERGE_PAGES])
            # FTS5 reports fewer than two changes when it had nothing left to merge.
            if db.total_changes - before < 2:
                break
            pause()
    db.execute("DELETE FROM unscrubbed")
