"""The mirror's schema and file names, and how a mirror is opened.

A mirror is only a cache. A damaged one is rebuilt, and one that cannot be used is replaced by a
database in memory.
"""

import os
import re
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from lore_hooks.project import Project
from lore_hooks.search.corpus import TOKENIZER
from lore_hooks.util import dirs, files, sqlite, text

# Raise this when the tables change, or when the parser or `terms` treats a file differently.
SCHEMA_VERSION = 6
# The file name of any mirror, of any project and version.
MIRROR_NAME = re.compile(r"(([0-9a-f]{16}|all-projects)\.v\d+|.*-[0-9a-f]{8}\.v1)\.sqlite3", re.S)

# The name of a file that flags a project as having text that only the combined mirror has seen.
FLAG_NAME = re.compile(r"all-projects\.[0-9a-f]{8}\.flag")
# Selects each file that a mirror holds as a memory. Every version of the schema can answer it.
LISTED_FILES = "SELECT path, digest FROM files WHERE memory IS NOT NULL"

_TABLES = [
    """CREATE TABLE files (
        path BLOB PRIMARY KEY, id TEXT, store_folder BLOB, stamp TEXT, digest TEXT,
        settled INTEGER, shortened INTEGER, problem TEXT, folder TEXT, duplicate_key TEXT,
        memory INTEGER
    ) WITHOUT ROWID""",
    # VACUUM may renumber the rows of a table that does not declare its rowid.
    """CREATE TABLE memories (
        rowid INTEGER PRIMARY KEY,
        id TEXT, source TEXT, name TEXT, description TEXT, type TEXT COLLATE NOCASE, path BLOB,
        modified REAL, branch TEXT, digest TEXT, branch_key TEXT, origin TEXT,
        has_secret INTEGER, is_superseded INTEGER, is_description_guessed INTEGER,
        section_of INTEGER, content TEXT
    )""",
    # These let a refresh and a search stay off the pages that hold the bodies.
    "CREATE INDEX memories_kind ON memories (type, source)",
    "CREATE INDEX memories_origin ON memories (branch_key) WHERE origin IS NOT NULL",
    "CREATE INDEX memories_id ON memories (id)",
    "CREATE INDEX memories_sections ON memories (section_of) WHERE section_of IS NOT NULL",
    "CREATE INDEX memories_superseded ON memories (is_superseded) WHERE is_superseded",
    # What the index at `path` says of each memory, and the file's time when it first said so.
    """CREATE TABLE wordings (
        store_folder BLOB, id TEXT, path BLOB, title TEXT, summary TEXT, since REAL,
        PRIMARY KEY (store_folder, id, path)
    ) WITHOUT ROWID""",
    "CREATE INDEX wordings_path ON wordings (path)",
    f"""CREATE VIRTUAL TABLE search USING fts5(
        name, description, body, tasks, tokenize='{TOKENIZER}'
    )""",
    # The digest of the tasks, from a memory's cues, that `search` holds.
    "CREATE TABLE tasks (memory INTEGER PRIMARY KEY, digest TEXT)",
    # Words of `search` by `variants.spelling_key`, and how many memories use each.
    """CREATE TABLE spellings (
        english INTEGER, key TEXT, word TEXT, uses INTEGER, PRIMARY KEY (english, key, word)
    ) WITHOUT ROWID""",
    "CREATE TABLE not_english (memory INTEGER PRIMARY KEY)",
    # Each memory's distinct words, unstemmed: for correcting typos and for comparing changes.
    """CREATE VIRTUAL TABLE terms USING fts5(
        words, weights UNINDEXED, headline UNINDEXED, tokenize='ascii', detail='none'
    )""",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row)",
    """CREATE TABLE lengths (
        memory INTEGER PRIMARY KEY, length REAL, headline_length REAL, store_size INTEGER
    )""",
    "CREATE TABLE listed_paths (memory INTEGER, glob TEXT)",
    # The rules in a memory's frontmatter, as JSON.
    "CREATE TABLE listed_rules (memory INTEGER PRIMARY KEY, rules TEXT)",
    """CREATE TABLE mentions (
        name TEXT, path TEXT, memory INTEGER, PRIMARY KEY (name, path, memory)
    ) WITHOUT ROWID""",
    "CREATE INDEX mentions_memory ON mentions (memory)",
    # A fingerprint of all the files, which lets a refresh see at once that nothing changed.
    # The table is empty while any file is too new for its timestamp to be trusted.
    "CREATE TABLE last_survey (fingerprint BLOB, folders TEXT, warnings TEXT)",
    # Has a row while the full-text indexes may still hold the words of a removed memory.
    "CREATE TABLE unscrubbed (memory INTEGER)",
]

# Each query finds rows that lore cannot have written. SQLite does not check the types of values.
_WRONG_ROWS = [
    "SELECT 1 FROM files WHERE typeof(path) != 'blob' OR typeof(stamp) != 'text'",
    "SELECT 1 FROM files WHERE memory NOT IN (SELECT rowid FROM memories)",
    """SELECT 1 FROM memories WHERE typeof(path) != 'blob' OR typeof(modified) != 'real'
        OR typeof(id) || typeof(source) || typeof(name) || typeof(branch_key) || typeof(content)
            != 'texttexttexttexttext'
        OR substr(id, 1, length(source)) != source""",
    """SELECT 1 FROM wordings WHERE typeof(since) != 'real'
        OR typeof(id) || typeof(title) || typeof(summary) != 'texttexttext'""",
    "SELECT rowid FROM search EXCEPT SELECT rowid FROM memories",
    "SELECT rowid FROM memories EXCEPT SELECT rowid FROM search",
    "SELECT 1 FROM search WHERE typeof(name || description || body || tasks) != 'text'",
    "SELECT 1 FROM spellings WHERE typeof(key) || typeof(word) != 'texttext'",
    "SELECT memory FROM not_english EXCEPT SELECT rowid FROM memories",
    "SELECT rowid FROM terms EXCEPT SELECT rowid FROM memories",
    "SELECT 1 FROM lengths WHERE typeof(length) || typeof(headline_length) != 'realreal'",
    "SELECT memory FROM listed_paths EXCEPT SELECT rowid FROM terms",
    "SELECT 1 FROM listed_rules WHERE NOT json_valid(rules)",
    "SELECT memory FROM mentions EXCEPT SELECT rowid FROM terms",
    """SELECT 1 FROM terms WHERE weights GLOB '*[^0-9 ]*'
        OR length(words) - length(replace(words, ' ', ''))
            != length(weights) - length(replace(weights, ' ', ''))""",
    "SELECT 1 FROM last_survey WHERE NOT json_valid(folders) OR NOT json_valid(warnings)",
]
_TABLES_OF_TEXT = ("files", "memories", "mentions", "terms", "spellings", "wordings")

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]


class _DamagedError(Exception):
    """The file is not a whole mirror of this version."""


def path_for(project: Project, version: int = SCHEMA_VERSION) -> Path:
    """Return the path of the project's mirror."""
    return path_for_id(project.id, version)


def path_for_id(project_id: str, version: int = SCHEMA_VERSION) -> Path:
    """Return the path of the mirror of the project that has this id."""
    return dirs.cache() / f"{project_id}.v{version}.sqlite3"


def extended_path(project: Project, version: int = SCHEMA_VERSION) -> Path:
    """Return the path of the mirror of the project's own stores and a `--memories` folder."""
    return path_for_id(text.digest(f"{project.id} extended"), version)


def combined_path(version: int = SCHEMA_VERSION) -> Path:
    """Return the path of the mirror of all projects."""
    return dirs.cache() / f"all-projects.v{version}.sqlite3"


def flag_path(root: str) -> Path:
    """Return the path of the empty file that flags a project. `combined` explains the flag."""
    return dirs.cache() / f"all-projects.{zlib.crc32(os.fsencode(root)):08x}.flag"


def first_version_path(root: str) -> Path:
    """Return the path of a version 1 mirror, which was named after the project's root."""
    name = f"{os.path.basename(root)[:40]}-{zlib.crc32(os.fsencode(root)):08x}"
    return dirs.cache() / f"{name}.v1.sqlite3"


def older_versions(project: Project) -> list[Path]:
    """Return the mirrors of older schemas that exist and may hold the project's text."""
    try:
        present = set(os.listdir(dirs.cache()))
    except OSError:
        return []
    paths = [path_for(project, version) for version in range(2, SCHEMA_VERSION)]
    paths += [extended_path(project, version) for version in range(6, SCHEMA_VERSION)]
    paths += [combined_path(version) for version in range(3, SCHEMA_VERSION)]
    if any(name.endswith(".v1.sqlite3") for name in present):
        for checkout in project.checkouts:
            # A repository that has moved has left its mirror behind.
            if checkout == project.layout.root or not os.path.exists(checkout):
                paths.append(first_version_path(checkout))
    return [path for path in paths if path.name in present]


def discard(path: Path) -> None:
    """Delete a file of the cache and its SQLite journal, ignoring errors."""
    for file in (f"{path}-journal", path):
        with suppress(OSError):
            os.unlink(file)


def use(path: Path, work: Work[T], lock_seconds: float) -> T:
    """Run `work` on the mirror.

    A damaged mirror is rebuilt once. If the file still cannot be used, `work` runs on a
    database in memory.
    """
    for _ in range(2):
        if not make_file(path):
            break
        try:
            return _run_in_turn(path, work, lock_seconds)
        except _DamagedError:
            discard(path)
        except sqlite3.Error as error:
            if not sqlite.is_unavailable(error):
                raise
            break
    return _run(":memory:", work, lock_seconds)


def use_copy(path: Path, work: Work[T], lock_seconds: float) -> T:
    """Run `work` on a copy of the mirror in memory, which leaves the disk as it is."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        try:
            _copy(path, db, lock_seconds)
            return _run_on(db, work)
        except (sqlite3.Error, _DamagedError):
            pass  # There is no mirror, or none that can be used.
    return _run(":memory:", work, 0)


def start_from(original: Path, path: Path, lock_seconds: float) -> None:
    """Create a missing mirror as a copy of another, so that only the difference is indexed."""
    if not os.path.exists(path) and os.path.exists(original) and make_file(path):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=lock_seconds)) as db:
            _copy(original, db, lock_seconds)


def make_file(path: Path) -> bool:
    """Create an empty private file if there is none, and return whether the file now exists."""
    try:
        files.make_folder(path.parent, 0o700)
        if not path.exists():
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            files.give_to_folder_owner(path)
    except OSError:
        return False
    return True


def _copy(path: Path, db: sqlite3.Connection, lock_seconds: float) -> None:
    address = sqlite.file_uri(path, "ro")
    with closing(sqlite3.connect(address, timeout=lock_seconds, uri=True)) as original:
        # Take the lock first, because a backup would wait for it without end.
        original.execute("BEGIN")
        _version(original)
        original.backup(db)


def _run_in_turn(path: Path, work: Work[T], lock_seconds: float) -> T:
    """Run `work`, waiting for as long as another process is making progress with indexing.

    Giving up earlier would mean doing the same work beside that process.
    """
    while True:
        last_write = _last_write(path)
        try:
            return _run(str(path), work, lock_seconds)
        except sqlite3.OperationalError as error:
            if not sqlite.is_busy(error) or _last_write(path) == last_write:
                raise


def _last_write(path: Path) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


def _run(location: str, work: Work[T], lock_seconds: float) -> T:
    with closing(sqlite3.connect(location, timeout=lock_seconds, isolation_level=None)) as db:
        return _run_on(db, work)


def _run_on(db: sqlite3.Connection, work: Work[T]) -> T:
    try:
        db.execute("PRAGMA secure_delete = ON")
        if _version(db) != SCHEMA_VERSION:
            _create(db)
        return work(db)
    except Exception as error:
        if not sqlite.is_unavailable(error) and _is_damaged(db):
            raise _DamagedError from error
        raise


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _create(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    if _version(db) != SCHEMA_VERSION:  # Another process may have been quicker.
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("not this version's mirror")
        for statement in _TABLES:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    db.execute("COMMIT")


def _is_damaged(db: sqlite3.Connection) -> bool:
    """Return whether the file is damaged, as opposed to a bug in the code that reads it."""
    try:
        db.rollback()
        return _version(db) != SCHEMA_VERSION or _fails_checks(db)
    except (sqlite3.Error, UnicodeError) as error:
        if sqlite.is_unavailable(error):
            raise
        return True


def _fails_checks(db: sqlite3.Connection) -> bool:
    """Return whether the schema, the indexes or any row is wrong."""
    statements = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
    if not statements.issuperset(_TABLES):
        return True
    if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        return True
    for table in ("search", "terms"):
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
    for table in _TABLES_OF_TEXT:
        for _ in db.execute(f"SELECT * FROM {table}"):
            pass  # Reading a row raises an error if its text is not UTF-8.
    return any(db.execute(query).fetchone() for query in _WRONG_ROWS)
