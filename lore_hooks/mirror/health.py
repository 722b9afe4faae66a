"""Tell a damaged mirror from a bug in the code that reads it."""

import sqlite3
from collections.abc import Sequence

# Each query finds rows that lore cannot have written. SQLite does not check the types of values.
_WRONG_ROWS = [
    "SELECT 1 FROM files WHERE typeof(path) != 'blob' OR typeof(stamp) != 'text'",
    "SELECT 1 FROM files WHERE memory NOT IN (SELECT rowid FROM memories)",
    """SELECT 1 FROM memories WHERE typeof(path) != 'blob' OR typeof(modified) != 'real'
        OR typeof(id) || typeof(source) || typeof(name) || typeof(branch_key) || typeof(content)
            != 'texttexttexttexttext'
        OR substr(id, 1, length(source)) != source""",
    "SELECT rowid FROM search EXCEPT SELECT rowid FROM memories",
    "SELECT rowid FROM memories EXCEPT SELECT rowid FROM search",
    "SELECT 1 FROM search WHERE typeof(name || description || body || tasks) != 'text'",
    "SELECT 1 FROM spellings WHERE typeof(key) || typeof(word) != 'texttext'",
    "SELECT memory FROM not_english EXCEPT SELECT rowid FROM memories",
    "SELECT rowid FROM terms EXCEPT SELECT rowid FROM memories",
    "SELECT 1 FROM lengths WHERE typeof(length) || typeof(headline_length) != 'realreal'",
    "SELECT memory FROM listed_paths EXCEPT SELECT rowid FROM terms",
    "SELECT memory FROM mentions EXCEPT SELECT rowid FROM terms",
    """SELECT 1 FROM terms WHERE weights GLOB '*[^0-9 ]*'
        OR length(words) - length(replace(words, ' ', ''))
            != length(weights) - length(replace(weights, ' ', ''))""",
    "SELECT 1 FROM last_survey WHERE NOT json_valid(folders) OR NOT json_valid(warnings)",
]
_TABLES_OF_TEXT = ("files", "memories", "mentions", "terms", "spellings")


def is_damaged(db: sqlite3.Connection, schema: Sequence[str]) -> bool:
    """Whether the mirror is damaged. Raises sqlite3.Error if it cannot even be checked."""
    statements = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
    if not statements.issuperset(schema):
        return True
    if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        return True
    for table in ("search", "terms"):
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
    for table in _TABLES_OF_TEXT:
        for _ in db.execute(f"SELECT * FROM {table}"):
            pass  # Reading a row raises an error if its text is not UTF-8.
    return any(db.execute(query).fetchone() for query in _WRONG_ROWS)
