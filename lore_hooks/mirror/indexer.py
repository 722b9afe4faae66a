"""Write to the mirror's tables: add and remove memories, and maintain what is derived from them.

The derived data is the spellings in which a search looks for inflected forms and compounds, the
tasks from each memory's cues, and the length of each memory's vector of words.
"""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories import parser, pointers, sections
from lore_hooks.memories.memory import INDEX
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import ParsedMemory
from lore_hooks.search import corpus, terms, variants
from lore_hooks.search.terms import STOP_WORDS
from lore_hooks.state import branches, cues
from lore_hooks.util import text

# How many times a word in the name or description counts when changes are compared.
HEADLINE_WEIGHT = 3
# How many pages of a full-text index one step of `scrub` merges.
MERGE_PAGES = 200
# The last second of the year 9999, which is the latest time that RFC 3339 can express.
_LAST_SECOND = 253402300799

# The stemmer knows the forms of English words, so those are listed only if they could be compounds.
MIN_ENGLISH_LENGTH = 10

_COUNT_SPELLING = """INSERT INTO spellings VALUES (?, ?, ?, ?)
    ON CONFLICT (english, key, word) DO UPDATE SET uses = uses + excluded.uses"""
_DROP_UNUSED_SPELLING = (
    "DELETE FROM spellings WHERE english = ? AND key = ? AND word = ? AND uses <= 0"
)

# Takes a memory's id, its path and the folder that it names, if any, and returns its cues.
CuesOf = Callable[[str, str, str | None], cues.Cues | None]

_MEMORIES_WITH_TASKS = """SELECT id, path, folder, memory, tasks.digest
    FROM files LEFT JOIN tasks USING (memory) WHERE memory IS NOT NULL"""

# Measuring every memory again at each change would cost a large store seconds. So a length stays
# until the store has grown or shrunk by this share, which moves it by a few percent.
MAX_DRIFT = 0.1

_OUTDATED_LENGTHS = """SELECT rowid FROM memories WHERE rowid NOT IN (
    SELECT memory FROM lengths WHERE abs(store_size - :size) <= :size * :drift
)"""


class _Words(NamedTuple):
    """The words of each field that can be searched."""

    name: list[str]
    description: list[str]
    body: list[str]


def add(db: sqlite3.Connection, file: File, memory: ParsedMemory, digest: str) -> int:
    """Store and index a memory, with its sections if it is an index, and return its rowid."""
    rowid = _add_one(db, file, memory, digest)
    if memory.type == INDEX:
        for section in sections.split(memory.content):
            place = file._replace(key=f"{file.key}#{section.anchor}")
            name = text.from_file_name(place.key)
            parsed = parser.described(ParsedMemory(name, None, INDEX, section.content))
            _add_one(db, place, parsed, text.digest(section.content), section_of=rowid)
    return rowid


def remove(db: sqlite3.Connection, rowid: int | None) -> None:
    """Take a memory out of every table. Its words stay in the file until `scrub` runs."""
    if rowid is None:
        return
    query = "SELECT rowid FROM memories WHERE section_of = ?"
    for (section,) in db.execute(query, [rowid]).fetchall():
        remove(db, section)
    _remove_spellings(db, rowid)
    for table in ("memories", "search", "terms"):
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", [rowid])
    for table in ("mentions", "lengths", "listed_paths", "listed_rules", "tasks"):
        db.execute(f"DELETE FROM {table} WHERE memory = ?", [rowid])
    db.execute("INSERT INTO unscrubbed VALUES (?)", [rowid])


def update_wordings(db: sqlite3.Connection, file: File, source: str) -> None:
    """Store what the file says of other memories, if it is an index.

    A line that has not changed keeps its time, because every new memory touches the index.
    """
    path = os.fsencode(file.path)
    name = os.path.relpath(file.path, file.store.folder).replace(os.sep, "/")
    lines = {
        (text.from_file_name(file.store.prefix + key), *wording)
        for key, wording in pointers.wordings_in(file.store, name, source).items()
    }
    query = "SELECT id, title, summary, since FROM wordings WHERE path = ?"
    since = {row[:3]: row[3] for row in db.execute(query, [path])}
    if since.keys() - lines:
        remove_wordings(db, file.path)
    db.executemany(
        "REPLACE INTO wordings (store_folder, path, id, title, summary, since)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        [(bytes(file.store.folder), path, *line, since.get(line, file.modified)) for line in lines],
    )


def remove_wordings(db: sqlite3.Connection, path: str) -> None:
    """Delete what the index at this path says of other memories."""
    if db.execute("DELETE FROM wordings WHERE path = ?", [os.fsencode(path)]).rowcount:
        # This tells the refresh that text was lost, which other mirrors may still hold.
        db.execute("INSERT INTO unscrubbed VALUES (NULL)")


def needs_scrub(db: sqlite3.Connection) -> bool:
    """Return whether the full-text indexes may still hold the words of removed text."""
    return db.execute("SELECT 1 FROM unscrubbed").fetchone() is not None


def scrub(db: sqlite3.Connection, pause: Callable[[], None]) -> None:
    """Erase the words of removed memories from the full-text indexes.

    FTS5 keeps a deleted row's words in the file until its segments are merged. This merges them
    in steps and calls `pause` between the steps, so that a hook need not do it all.
    """
    if not needs_scrub(db):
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


def update_tasks(db: sqlite3.Connection, cues_of: CuesOf, pause: Callable[[], None]) -> None:
    """Index the tasks of each memory's cues where they have changed. Only searches use them."""
    for memory_id, path, folder, rowid, before in db.execute(_MEMORIES_WITH_TASKS).fetchall():
        written = cues_of(memory_id, os.fsdecode(path), folder)
        tasks = [text.encodable(task) for task in written.tasks] if written else []
        digest = text.digest("\n".join(tasks)) if tasks else None
        if digest == before:
            continue
        masked = masking.mask("\n".join(tasks))
        words = _with_emoji(_words(masked), masked)
        _remove_spellings(db, rowid)
        db.execute("UPDATE search SET tasks = ? WHERE rowid = ?", [words, rowid])
        _add_spellings(db, rowid)
        db.execute("REPLACE INTO tasks VALUES (?, ?)", [rowid, digest])
        if before:
            db.execute("INSERT INTO unscrubbed VALUES (?)", [rowid])
        pause()


def measure_outdated(db: sqlite3.Connection, pause: Callable[[], None]) -> None:
    """Compute the vector lengths that are missing or have drifted.

    A length depends on how rare the memory's words are in the whole store.
    """
    size = db.execute("SELECT count(*) FROM memories").fetchone()[0]
    outdated = db.execute(_OUTDATED_LENGTHS, {"size": size, "drift": MAX_DRIFT}).fetchall()
    if not outdated:
        return
    frequencies = db.execute("SELECT term, doc FROM vocabulary")
    rarities = {word: corpus.rarity(size, holders) for word, holders in frequencies}
    for (rowid,) in outdated:
        query = "SELECT words, weights, headline FROM terms WHERE rowid = ?"
        words, tenths, headline = db.execute(query, [rowid]).fetchone()
        length = corpus.vector_length(words.split(), map(_weight, tenths.split()), rarities)
        headline_weights = terms.word_weights(Counter(headline.split()))
        headline_length = corpus.vector_length(
            headline_weights, headline_weights.values(), rarities
        )
        row = [rowid, length, headline_length, size]
        db.execute("REPLACE INTO lengths VALUES (?, ?, ?, ?)", row)
        pause()


def _add_one(
    db: sqlite3.Connection,
    file: File,
    memory: ParsedMemory,
    digest: str,
    section_of: int | None = None,
) -> int:
    # Only masked text is indexed, so no query or reason can spell out a secret.
    fields = [memory.name, memory.description or "", memory.content, file.id]
    fields += [file.path, memory.type or "", memory.branch or ""]
    masked = [masking.mask(field) for field in fields]
    name, description, body, masked_id = masked[:4]
    rowid = _insert_memory(db, file, memory, digest, section_of, has_secret=masked != fields)

    if memory.type == INDEX and section_of is None:
        # Its facts are found through its sections, and its pointers repeat the other memories.
        name = description = body = masked_id = ""
        memory = memory._replace(paths=())
    words = _Words(_words(_title(name, masked_id)), _words(description), _words(body))
    db.execute(
        "INSERT INTO search (rowid, name, description, body, tasks) VALUES (?, ?, ?, ?, '')",
        [rowid, *map(_with_emoji, words, (name, description, body))],
    )
    _add_spellings(db, rowid)
    _add_weights(db, rowid, words)
    _add_mentions(db, rowid, f"{name}\n{description}\n{body}")
    globs = [(rowid, masking.mask(glob)) for glob in memory.paths]
    db.executemany("INSERT INTO listed_paths VALUES (?, ?)", globs)
    if memory.rules:
        db.execute("INSERT INTO listed_rules VALUES (?, ?)", [rowid, json.dumps(memory.rules)])
    return rowid


def _insert_memory(
    db: sqlite3.Connection,
    file: File,
    memory: ParsedMemory,
    digest: str,
    section_of: int | None,
    *,
    has_secret: bool,
) -> int:
    modified = memory.modified or file.modified
    row = [
        file.id,
        file.store.source,
        memory.name,
        memory.description,
        memory.type,
        os.fsencode(file.path),
        min(max(modified, 0), _LAST_SECOND),
        memory.branch,
        digest,
        branches.key_for(file.id, memory.origin),
        memory.origin,
        has_secret,
        memory.is_superseded,
        memory.is_description_guessed,
        section_of,
        memory.content,
    ]
    placeholders = ", ".join("?" * len(row))
    rowid = db.execute(f"INSERT INTO memories VALUES (NULL, {placeholders})", row).lastrowid
    assert rowid is not None
    return rowid


def _title(name: str, memory_id: str) -> str:
    """Return the memory's name, followed by its file's name if that has other words."""
    file_stem = memory_id.partition(":")[2]
    if terms.words(name)[0] == terms.words(file_stem)[0]:
        return name
    return f"{name} {file_stem}"


def _words(text: str) -> list[str]:
    ordered, joined = terms.words(text)
    return ordered + joined


def _with_emoji(words: list[str], text: str) -> str:
    """Return the words and the emoji of a text, as the table `search` holds them."""
    return " ".join(words + terms.find_emoji(text))


def _add_weights(db: sqlite3.Connection, rowid: int, words: _Words) -> None:
    """Store the memory's words, each with its weight in tenths."""
    headline = words.name + words.description
    weights = terms.word_weights(Counter(headline * HEADLINE_WEIGHT + words.body))
    tenths = map(_tenths, weights.values())
    db.execute(
        "INSERT INTO terms (rowid, words, weights, headline) VALUES (?, ?, ?, ?)",
        [rowid, " ".join(weights), " ".join(tenths), " ".join(headline)],
    )


@cache
def _tenths(weight: float) -> str:
    return str(round(10 * weight))


def _add_mentions(db: sqlite3.Connection, rowid: int, text: str) -> None:
    rows = [(path.rpartition("/")[2], path, rowid) for path in terms.paths(text)]
    db.executemany("INSERT INTO mentions VALUES (?, ?, ?)", rows)


def _add_spellings(db: sqlite3.Connection, rowid: int) -> None:
    """Count the memory's words in `spellings`. It must already be in the table `search`."""
    english, rows = _spelling_rows(db, rowid)
    db.executemany(_COUNT_SPELLING, [(*row, 1) for row in rows])
    if not english:
        db.execute("INSERT INTO not_english VALUES (?)", [rowid])


def _remove_spellings(db: sqlite3.Connection, rowid: int) -> None:
    """Subtract the memory's words from `spellings`. It must still be in the table `search`."""
    _, rows = _spelling_rows(db, rowid)
    db.executemany(_COUNT_SPELLING, [(*row, -1) for row in rows])
    db.executemany(_DROP_UNUSED_SPELLING, rows)
    db.execute("DELETE FROM not_english WHERE memory = ?", [rowid])


def _spelling_rows(db: sqlite3.Connection, rowid: int) -> tuple[bool, list[tuple[bool, str, str]]]:
    """Return whether the memory is in English, and its words as rows for `spellings`."""
    query = "SELECT name || ' ' || description || ' ' || body, tasks FROM search WHERE rowid = ?"
    text, tasks = db.execute(query, [rowid]).fetchone()
    words = text.split()
    english = variants.is_english(words)
    rows = []
    for word in set(words + tasks.split()) - STOP_WORDS:
        if not word.isascii():
            if not terms.is_unspaced(word):
                rows.append((False, variants.spelling_key(word), word))
        elif word.isalpha() and (not english or _is_listed_in_english(word)):
            rows.append((english, variants.spelling_key(word), word))
    return english, rows


def _is_listed_in_english(word: str) -> bool:
    return len(word) >= MIN_ENGLISH_LENGTH or "ae" in word or "oe" in word or "ue" in word


@cache
def _weight(tenths: str) -> float:
    return int(tenths) / 10
