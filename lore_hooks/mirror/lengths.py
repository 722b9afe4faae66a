"""Keep each note's length as a vector. It depends on how rare its words are in the whole store."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import cache

from lore_hooks.search import terms, vectors

# Measuring every note again at each change would cost a large store seconds. So a length stays
# until the store has grown or shrunk by this share, which moves it by a few percent.
MAX_DRIFT = 0.1

_OUTDATED = """SELECT rowid FROM memories WHERE rowid NOT IN (
    SELECT memory FROM lengths WHERE abs(store_size - :size) <= :size * :drift
)"""


def measure_outdated(db: sqlite3.Connection, pause: Callable[[], None]) -> None:
    size = db.execute("SELECT count(*) FROM memories").fetchone()[0]
    outdated = db.execute(_OUTDATED, {"size": size, "drift": MAX_DRIFT}).fetchall()
    if not outdated:
        return
    frequencies = db.execute("SELECT term, doc FROM vocabulary")
    rarities = {word: vectors.rarity(size, holders) for word, holders in frequencies}
    for (rowid,) in outdated:
        query = "SELECT words, weights, headline FROM terms WHERE rowid = ?"
        words, tenths, headline = db.execute(query, [rowid]).fetchone()
        length = vectors.length(words.split(), map(_weight, tenths.split()), rarities)
        headline_weights = terms.weights(Counter(headline.split()))
        headline_length = vectors.length(headline_weights, headline_weights.values(), rarities)
        row = [rowid, length, headline_length, size]
        db.execute("REPLACE INTO lengths VALUES (?, ?, ?, ?)", row)
        pause()


@cache
def _weight(tenths: str) -> float:
    return int(tenths) / 10
