"""Read memories out of a refreshed mirror."""

import json
import os
import sqlite3
from collections.abc import Collection, Mapping
from typing import NamedTuple

from lore_hooks.memories.memory import Memory
from lore_hooks.state import branches
from lore_hooks.state.branches import Origin
from lore_hooks.util import text


class View(NamedTuple):
    """A refreshed mirror, and what a row needs to become a `Memory`."""

    db: sqlite3.Connection
    project_path: str
    known_branches: Mapping[str, str]
    masked: bool
    size: int
    # The git hooks show no body, and a long one would cost them time to load and to mask.
    bodies: bool = True

    def load(self, rowids: Collection[int] | None = None) -> dict[int, Memory]:
        where = "" if rowids is None else "WHERE rowid IN (SELECT value FROM json_each(?))"
        body = "content" if self.bodies else "''"
        rows = self.db.execute(
            f"SELECT rowid, id, source, name, description, type, {body}, path, modified, branch,"
            f" digest, mark, has_secret FROM memories {where}",
            [] if rowids is None else [json.dumps(list(rowids))],
        )
        found = {}
        for rowid, id, source, name, description, kind, content, *rest in rows:
            path, modified, branch, digest, mark, has_secret = rest
            found[rowid] = Memory(
                id,
                self.project_path,
                source,
                name,
                description,
                kind,
                content,
                os.fsdecode(path),
                modified,
                branch or branches.of(self.known_branches, mark),
                digest,
            )
            if has_secret and self.masked:
                found[rowid] = found[rowid].masked()
        return found

    def select(self, kind: str | None, source: str | None = None) -> set[int]:
        """The rows of one type and one source; None stands for any."""
        given = {"type": kind and text.encodable(kind), "source": source}
        conditions = "".join(f" AND {column} = :{column}" for column in given if given[column])
        rows = self.db.execute(f"SELECT rowid FROM memories WHERE true{conditions}", given)
        return {rowid for (rowid,) in rows}

    def frequencies(self, words: Collection[str]) -> dict[str, int]:
        """How many memories hold each of these words, for those that any does."""
        rows = self.db.execute(
            "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value",
            [json.dumps(sorted(words), ensure_ascii=False)],
        )
        return dict(rows)

    def beginning_with(self, prefix: str) -> dict[str, int]:
        """The same, for the words that begin so."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
        return dict(self.db.execute(query, [prefix, prefix + "\U0010ffff"]))


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM memories").fetchone()[0])


def origins(db: sqlite3.Connection, known: Collection[str]) -> list[Origin]:
    """The memories that name their session and whose mark is not among `known`."""
    every = "SELECT json_group_array(mark) FROM memories WHERE origin IS NOT NULL"
    marks = json.loads(db.execute(every).fetchone()[0])
    rows = db.execute(
        "SELECT mark, origin, path, modified FROM memories"
        " WHERE origin IS NOT NULL AND mark IN (SELECT value FROM json_each(?))",
        [json.dumps([mark for mark in marks if mark not in known])],
    )
    return [Origin(mark, session, os.fsdecode(path), at) for mark, session, path, at in rows]
