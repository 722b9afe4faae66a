"""Drop old versions, by age and then by size. A note's current version always stays."""

import sqlite3

from lore_hooks.state import clock
from lore_hooks.util import times

MAX_BYTES = 50_000_000
# A store that nearly fills the limit by itself may take so many times its own size.
ROOM_FACTOR = 3
DROPPED_AT_ONCE = 20

# A deleted note's last text has no other copy, so it goes after all other old versions.
_LAST_TEXT = """EXISTS (
    SELECT 1 FROM versions AS deletion
    WHERE deletion.id = versions.id AND deletion.change = 'deleted'
    AND deletion.replaced = versions.replaced
)"""


def prune(db: sqlite3.Connection, days: int, now: clock.Now) -> None:
    """Delete the versions that have expired, or for which there is no room."""
    if not now.is_behind:
        # A date in the future is from a clock that was ahead, and would keep its text too long.
        db.execute("UPDATE versions SET replaced = ?1 WHERE replaced > ?1", [now.latest])
    db.execute("DELETE FROM versions WHERE replaced < ?", [now.earliest - days * times.DAY])
    if _size(db) > MAX_BYTES:
        _shrink(db)


def _size(db: sqlite3.Connection) -> int:
    names = ("page_count", "freelist_count", "page_size")
    pages, free, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
    return int((pages - free) * page_size)


def _shrink(db: sqlite3.Connection) -> None:
    total = "SELECT total(length(data)) FROM versions"
    current = db.execute(f"{total} WHERE replaced IS NULL").fetchall()
    # A store that was wiped keeps the room that it had.
    wiped = db.execute(f"{total} WHERE {_LAST_TEXT} GROUP BY replaced").fetchall()
    (largest,) = max(current + wiped)
    limit = max(MAX_BYTES, ROOM_FACTOR * largest)
    for condition in (f"NOT {_LAST_TEXT}", "true"):
        oldest = (
            f"SELECT number FROM versions WHERE replaced IS NOT NULL AND {condition}"
            f" ORDER BY replaced, number LIMIT {DROPPED_AT_ONCE}"
        )
        while _size(db) > limit:
            if not db.execute(f"DELETE FROM versions WHERE number IN ({oldest})").rowcount:
                break
