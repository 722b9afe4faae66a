"""Where the model and the vectors are. Asking loads neither SQLite nor NumPy.

A project's vectors, by model and by the digest of the memory. They are only a cache.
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
    """None while search by meaning is off."""
    if not project.settings.semantic_model:
        return None
    return Path(os.path.expanduser(project.settings.semantic_model))


def downloads_folder() -> Path:
    return dirs.cache() / "models"


def path_for(project: Project) -> Path:
    return dirs.cache() / f"{project.id}{_VECTORS}"


def vocabulary_path(model_id: str) -> Path:
    return downloads_folder() / f"{model_id}{_VOCABULARY}"


def all_vector_files() -> list[Path]:
    return sorted(dirs.cache().glob(f"*{_VECTORS}"))


def all_derived_files() -> list[Path]:
    """The files that were made with a model, for all projects."""
    return [*all_vector_files(), *downloads_folder().glob(f"*{_VOCABULARY}")]


def read(path: Path, model: str) -> dict[str, bytes]:
    if not path.exists():
        return {}
    with suppress(OSError, sqlite3.Error), _opened(path) as db:
        return dict(db.execute("SELECT digest, vector FROM vectors WHERE model = ?", [model]))
    return {}


def add(path: Path, model: str, vectors: Mapping[str, bytes]) -> bool:
    """Whether they could be kept."""
    rows = [(digest, model, vector) for digest, vector in vectors.items()]
    with suppress(OSError, sqlite3.Error):
        with _opened(path) as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return True
    return False


def keep_only(path: Path, digests: Collection[str]) -> bool:
    """Erase the vectors of texts that have gone, or else all of them. False if neither works."""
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
    # On a read-only file system, deleting fails even for a journal that is not there.
    for file in (Path(f"{path}-journal"), path):
        if file.exists():
            file.unlink(missing_ok=True)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.exists():
        files.make_folder(path.parent, 0o700)
        path.touch(0o600)
        files.give_to_folder_owner(path)
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as db, db:
            # A vector gives away much of its text.
            db.execute("PRAGMA secure_delete = ON")
            db.execute(_TABLE)
            yield db
    except sqlite3.DatabaseError as error:
        # Its subclasses are for a locked file or a full disk, and the class itself for damage.
        if type(error) is sqlite3.DatabaseError:
            discard(path)
        raise
