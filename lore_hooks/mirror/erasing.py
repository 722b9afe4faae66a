"""Erase a purged memory from every project's mirrors.

A project that links to a store, or once did, mirrors its files. So every mirror is checked, and one
that cannot be read is deleted too. They are all rebuilt on demand.
"""

import os
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from lore_hooks.mirror import database
from lore_hooks.project import Project
from lore_hooks.util import dirs, files, sqlite
from lore_hooks.util.errors import explain


def delete_mirrors_holding(
    project: Project,
    file_names: Collection[str],
    digests: Collection[str],
    indexes: Collection[str],
) -> tuple[set[str], list[str]]:
    """Delete the mirrors that hold files of these names, or texts with these digests.

    Return the digests of all the unwanted texts, and a message for each file that could not be
    deleted. `indexes` are the paths of the index files that may quote the memory. A mirror that
    holds one is deleted too, except the project's own, which has just read them again.
    """
    try:
        paths = sorted(dirs.cache().iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return set(digests), []
    except OSError as error:
        return set(digests), [explain(error)]
    problems = []
    unwanted = set(digests)
    for path in paths:
        if not database.MIRROR_NAME.fullmatch(path.name):
            continue
        rows = _rows(path, "SELECT path, digest FROM files")
        held = [
            digest
            for file, digest in rows or []
            if digest in digests
            or os.path.basename(os.fsdecode(file)) in file_names
            or (os.fsdecode(file) in indexes and path != database.path_for(project))
        ]
        unwanted.update(held)
        if held or rows is None or _rows(path, "SELECT 1 FROM unscrubbed") != []:
            problems += _delete(path)
    return unwanted, problems


def _rows(path: Path, query: str) -> list[tuple[str, str]] | None:
    """Return the query's rows, or None if the file is locked or damaged."""
    try:
        with closing(sqlite3.connect(sqlite.file_uri(path, "ro"), timeout=0, uri=True)) as db:
            return db.execute(query).fetchall()
    except sqlite3.Error:
        return None


def _delete(path: Path) -> list[str]:
    problems = []
    for file in (f"{path}-journal", path):
        try:
            if os.path.lexists(file):
                files.delete(file)
        except OSError as error:
            problems.append(explain(error))
    return problems
