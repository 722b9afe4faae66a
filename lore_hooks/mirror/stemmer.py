"""Ask SQLite how the full-text index stems a word.

SQLite has no function for that, so the words are put into a tiny index in memory and read back.
"""

import atexit
import sqlite3
import threading
from collections.abc import Sequence
from functools import cache

from lore_hooks.search.forms import TOKENIZER

_TABLES = f"""
    BEGIN;
    CREATE VIRTUAL TABLE words USING fts5(word, tokenize='{TOKENIZER}', content='', columnsize=0);
    CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance);
    COMMIT;
"""
# The server's threads share the one connection.
_LOCK = threading.Lock()


def stems(words: Sequence[str]) -> dict[str, str]:
    with _LOCK:
        db = _connection()
        db.execute("BEGIN")
        try:
            db.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(words))
            rows = db.execute("SELECT doc, CAST(term AS BLOB) FROM stems").fetchall()
        finally:
            db.rollback()
    # The stemmer works on bytes, and can cut the last letter of a stem in two.
    return {words[number]: stem.decode(errors="ignore") for number, stem in rows}


@cache
def _connection() -> sqlite3.Connection:
    """It stays open, because making the tables takes far longer than using them."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    atexit.register(db.close)
    db.executescript(_TABLES)
    return db
