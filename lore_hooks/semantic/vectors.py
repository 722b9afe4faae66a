"""Locate the files of search by meaning, and store each project's vectors in SQLite.

A vector is stored under its model and the digest of its memory. The vectors are only a cache, so a
damaged file is deleted.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from lore_hooks.project import Project
from lore_hooks.util import dirs, files

SETTING = "semantic.model"
_VOCABULARY = ".vocabulary.v1.npy"
_VECTORS = ".vectors.v1.sqlite3"

LOCK_SECONDS = 0.5
_TABLE = """CREATE TABLE IF NOT EXISTS vectors (
    digest TEXT PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL
)"""


def model_folder(project: Project) -> Path | None:
    """Return the configured model's folder, or None if search by meaning is off."""
    if not project.settings.semantic_model:
        return None
    return Path(os.path.expanduser(project.settings.semantic_model))


def downloads_folder() -> Path:
    return dirs.cache() / "models"


def path_for(project: Project) -> Path:
    """Return the path of the project's vector database."""
    return dirs.cache() / f"{project.id}{_VECTORS}"


def vocabulary_path(model_id: str) -> Path:
    """Return where the tokenizer caches a model's sorted vocabulary."""
    return downloads_folder() / f"{model_id}{_VOCABULARY}"


def all_vector_files() -> list[Path]:
    return sorted(dirs.cache().glob(f"*{_VECTORS}"))


def all_derived_files() -> list[Path]:
    """Return the vector databases of all projects, and the cached vocabularies."""
    return [*all_vector_files(), *downloads_folder().glob(f"*{_VOCABULARY}")]


def read(path: Path, model: str) -> dict[str, bytes]:
    """Return a model's vectors by digest, or none if the file cannot be read."""
    if not path.exists():
        return {}
    with suppress(OSError, sqlite3.Error), _opened(path) as db:
        return dict(db.execute("SELECT digest, vector FROM vectors WHERE model = ?", [model]))
    return {}


def add(path: Path, model: str, vectors: Mapping[str, bytes]) -> bool:
    """Save vectors by digest, and return whether that worked."""
    rows = [(digest, model, vector) for digest, vector in vectors.items()]
    with suppress(OSError, sqlite3.Error):
        with _opened(path) as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return True
    return False


def keep_only(path: Path, digests: Collection[str]) -> bool:
    """Erase all vectors but those of these digests, and return whether that worked.

    If the rows cannot be deleted, the whole file is.
    """
    query = "DELETE FROM vectors WHERE digest NOT IN (SELECT value FROM json_each(?))"
    if digests:
        with suppress(OSError, sqlite3.Error):
            with _opened(path) as db:
                db.execute(query, [json.dumps(list(digests))])
            return True
    with suppress(OSError):
        discard(path)
        return True
    return False


def erase(path: Path, digests: Collection[str]) -> None:
    """Erase the vectors of these texts, or else the whole file. Raise OSError if neither works."""
    query = "DELETE FROM vectors WHERE digest IN (SELECT value FROM json_each(?))"
    try:
        with _opened(path) as db:
            db.execute(query, [json.dumps(list(digests))])
    except sqlite3.Error:
        discard(path)


def discard(path: Path) -> None:
    """Delete a vector database and its journal."""
    # On a read-only file system, deleting fails even for a journal that is not there.
    for file in (Path(f"{path}-journal"), path):
        if file.exists():
            file.unlink(missing_ok=True)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the database in a transaction, creating it if needed and deleting it if damaged."""
    if not path.exists():
        files.make_folder(path.parent, 0o700)
        path.touch(0o600)
        files.give_to_folder_owner(path)
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as db, db:
            # Much of a text can be recovered from its vector.
            db.execute("PRAGMA secure_delete = ON")
            db.execute(_TABLE)
            yield db
    except sqlite3.DatabaseError as error:
        # Its subclasses are for a locked file or a full disk, and the class itself for damage.
        if type(error) is sqlite3.DatabaseError:
            discard(path)
        raise
