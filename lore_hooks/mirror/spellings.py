"""Keep the list of words in which a search looks for inflected forms and compounds."""

import sqlite3

from lore_hooks.search import languages, terms
from lore_hooks.search.stopwords import STOP_WORDS

# The stemmer knows the forms of English words, so those are listed only if they could be compounds.
MIN_ENGLISH_LENGTH = 10

_COUNT = """INSERT INTO spellings VALUES (?, ?, ?, ?)
    ON CONFLICT (english, key, word) DO UPDATE SET uses = uses + excluded.uses"""
_DROP_UNUSED = "DELETE FROM spellings WHERE english = ? AND key = ? AND word = ? AND uses <= 0"


def add(db: sqlite3.Connection, rowid: int) -> None:
    """Call it once the memory is in the table `search`."""
    english, rows = _rows(db, rowid)
    db.executemany(_COUNT, [(*row, 1) for row in rows])
    if not english:
        db.execute("INSERT INTO not_english VALUES (?)", [rowid])


def remove(db: sqlite3.Connection, rowid: int) -> None:
    """Call it while the memory is still in the table `search`."""
    _, rows = _rows(db, rowid)
    db.executemany(_COUNT, [(*row, -1) for row in rows])
    db.executemany(_DROP_UNUSED, rows)
    db.execute("DELETE FROM not_english WHERE memory = ?", [rowid])


def _rows(db: sqlite3.Connection, rowid: int) -> tuple[bool, list[tuple[bool, str, str]]]:
    query = "SELECT name || ' ' || description || ' ' || body, tasks FROM search WHERE rowid = ?"
    text, tasks = db.execute(query, [rowid]).fetchone()
    words = text.split()
    english = languages.is_english(words)
    rows = []
    for word in set(words + tasks.split()) - STOP_WORDS:
        if not word.isascii():
            if not terms.is_unspaced(word):
                rows.append((False, languages.key(word), word))
        elif word.isalpha() and (not english or _is_listed_in_english(word)):
            rows.append((english, languages.key(word), word))
    return english, rows


def _is_listed_in_english(word: str) -> bool:
    return len(word) >= MIN_ENGLISH_LENGTH or "ae" in word or "oe" in word or "ue" in word
