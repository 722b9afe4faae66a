"""Mirrors of older schemas, which a copy of lore that pre-commit pins may still be using."""

import sqlite3
from contextlib import closing
from pathlib import Path

from lore_hooks.mirror import location
from lore_hooks.project import Project
from lore_hooks.util import sqlite, sqlite_uri

_LISTED = "SELECT path, digest FROM files WHERE memory IS NOT NULL"


def discard_outdated(db: sqlite3.Connection, project: Project) -> None:
    """Delete those that hold text which the stores have lost. Their owner just rebuilds them."""
    for older in location.older_versions(project):
        if not _is_current(older, db):
            location.discard(older)


def _is_current(older: Path, db: sqlite3.Connection) -> bool:
    try:
        with closing(sqlite3.connect(sqlite_uri.of(older, "ro"), timeout=0, uri=True)) as old:
            held = set(old.execute(_LISTED))
            is_unscrubbed = old.execute("SELECT 1 FROM unscrubbed").fetchone()
    except sqlite3.Error as error:
        # Its owner is refreshing it this moment.
        return sqlite.is_busy(error)
    return not is_unscrubbed and held <= set(db.execute(_LISTED))
