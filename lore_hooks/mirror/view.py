"""Read from a refreshed mirror. The queries that searching and listing need are all here."""

import atexit
import json
import os
import sqlite3
import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

from lore_hooks.memories.memory import Memory
from lore_hooks.memories.pointers import Wording
from lore_hooks.project import Project
from lore_hooks.search.corpus import TOKENIZER, MemoryVector
from lore_hooks.state import branches
from lore_hooks.state.branches import Origin
from lore_hooks.util import text

# Sorts after every other character, so it ends the range of the texts that have some prefix.
_LAST_CHARACTER = "\U0010ffff"

# A memory without a description of its own has its index line's, or else its first sentence.
_DESCRIPTION = """CASE WHEN is_description_guessed THEN coalesce((
    SELECT summary FROM files JOIN wordings USING (store_folder, id)
    WHERE files.path = memories.path AND files.memory = memories.rowid AND summary != ''
    ORDER BY since DESC, wordings.path
), description) ELSE description END"""

_STEMMING_TABLES = f"""
    BEGIN;
    CREATE VIRTUAL TABLE words USING fts5(word, tokenize='{TOKENIZER}', content='', columnsize=0);
    CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance);
    COMMIT;
"""
# The server's threads share the one connection that stems words.
_STEMMING_LOCK = threading.Lock()


class View:
    """The memories of a mirror, by rowid.

    It implements `search.corpus.Corpus`, which documents the methods that ranking uses.
    """

    def __init__(self, db: sqlite3.Connection, project: Project, known: Mapping[str, str]) -> None:
        self._db = db
        self._project = project
        self._known_branches = known
        self._not_english: set[int] | None = None
        self.size: int = db.execute("SELECT count(*) FROM memories").fetchone()[0]

    def load(
        self, rowids: Collection[int] | None = None, *, bodies: bool = True
    ) -> dict[int, Memory]:
        """Return these memories, or all of them, by rowid. Leaving out the bodies saves time."""
        body = "content" if bodies else "''"
        query = (
            f"SELECT rowid, id, source, name, {_DESCRIPTION}, type, {body}, path, modified, branch,"
            " digest, branch_key, has_secret, is_superseded, section_of FROM memories"
        )
        if rowids is None:
            rows = self._db.execute(query)
        else:
            query += " WHERE rowid IN (SELECT value FROM json_each(?))"
            rows = self._db.execute(query, [json.dumps(list(rowids))])
        return {row[0]: self._memory(row) for row in rows}

    def _memory(self, row: tuple[Any, ...]) -> Memory:
        _, memory_id, source, name, description, kind, content = row[:7]
        path, modified, branch, digest, branch_key, has_secret, is_superseded, section_of = row[7:]
        memory = Memory(
            id=memory_id,
            project_path=self._project.layout.root,
            source_tool=source,
            name=name,
            description=description,
            memory_type=kind,
            content=content,
            file_path=os.fsdecode(path),
            modified=modified,
            branch=branch or branches.branch_of(self._known_branches, branch_key),
            digest=digest,
            is_superseded=bool(is_superseded),
            is_section=section_of is not None,
        )
        return memory.masked() if has_secret and self._project.masked else memory

    def select(self, kind: str | None, source: str | None = None) -> set[int]:
        query = "SELECT rowid FROM memories WHERE true"
        values = []
        if kind:
            query += " AND type = ?"
            values.append(text.encodable(kind))
        if source:
            query += " AND source = ?"
            values.append(source)
        return {rowid for (rowid,) in self._db.execute(query, values)}

    def superseded(self) -> set[int]:
        rows = self._db.execute("SELECT rowid FROM memories WHERE is_superseded")
        return {rowid for (rowid,) in rows}

    def sections(self) -> set[int]:
        rows = self._db.execute("SELECT rowid FROM memories WHERE section_of IS NOT NULL")
        return {rowid for (rowid,) in rows}

    def openings(self, rowids: Collection[int], length: int) -> dict[int, str]:
        rows = self._db.execute(
            f"SELECT rowid, coalesce({_DESCRIPTION}, '') || ' ' || substr(content, 1, ?)"
            " FROM memories WHERE rowid IN (SELECT value FROM json_each(?))",
            [length, json.dumps(list(rowids))],
        )
        return dict(rows)

    def current_wordings(self) -> dict[int, Wording]:
        """Return the index line of each memory that has not changed since the line was written."""
        rows = self._db.execute(
            "SELECT memory, title, summary FROM files JOIN wordings USING (store_folder, id)"
            " JOIN memories ON memories.rowid = memory WHERE since >= modified"
            " ORDER BY since, wordings.path DESC"
        )
        return {rowid: Wording(title, summary) for rowid, title, summary in rows}

    def frequencies(self, words: Collection[str]) -> dict[str, int]:
        rows = self._db.execute(
            "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value",
            [json.dumps(sorted(words), ensure_ascii=False)],
        )
        return dict(rows)

    def beginning_with(self, prefix: str) -> dict[str, int]:
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
        return dict(self._db.execute(query, [prefix, prefix + _LAST_CHARACTER]))

    def spelled(self, keys: Collection[str], *, english: bool = False) -> list[str]:
        rows = self._db.execute(
            "SELECT word FROM json_each(?) AS wanted CROSS JOIN spellings"
            " ON english = ? AND spellings.key = wanted.value",
            [json.dumps(sorted(keys), ensure_ascii=False), english],
        )
        return [word for (word,) in rows]

    def containing(self, part: str, *, english: bool = False) -> list[str]:
        query = "SELECT word FROM spellings WHERE english = ? AND instr(key, ?)"
        return [word for (word,) in self._db.execute(query, [english, part])]

    def not_english(self) -> set[int]:
        if self._not_english is None:
            rows = self._db.execute("SELECT memory FROM not_english")
            self._not_english = {rowid for (rowid,) in rows}
        return self._not_english

    def stems(self, words: Sequence[str]) -> dict[str, str]:
        return _stems(words)

    def bm25(
        self, phrase: str, field_weights: tuple[int, int, int], *, prefix: bool = False
    ) -> list[tuple[int, float]]:
        # A phrase holds only letters, digits and spaces, so the quotes cannot be closed early.
        match = f'"{phrase}"*' if prefix else f'"{phrase}"'
        query = "SELECT rowid, bm25(search, ?, ?, ?) FROM search WHERE search MATCH ?"
        return self._db.execute(query, [*field_weights, match]).fetchall()

    def with_exact_phrase(self, phrase: str) -> set[int]:
        # MATCH also accepts other forms of the words, so `instr` checks their spelling.
        rows = self._db.execute(
            "SELECT rowid FROM search WHERE search MATCH ?"
            " AND instr(' ' || name || ' | ' || description || ' | ' || body || ' | '"
            " || tasks || ' ', ?)",
            [f'"{phrase}"', f" {phrase} "],
        )
        return {rowid for (rowid,) in rows}

    def holders(self, word: str) -> list[int]:
        rows = self._db.execute("SELECT rowid FROM terms(?)", [f'"{word}"'])
        return [rowid for (rowid,) in rows]

    def memory_vector(self, rowid: int) -> MemoryVector:
        words, weights, headline, length, headline_length = self._db.execute(
            "SELECT words, weights, headline, length, headline_length FROM terms, lengths"
            " WHERE terms.rowid = :rowid AND memory = :rowid",
            {"rowid": rowid},
        ).fetchone()
        by_word = dict(zip(words.split(), weights.split(), strict=True))
        return MemoryVector(by_word, headline.split(), length, headline_length)

    def listed_paths(self) -> list[tuple[int, str]]:
        return self._db.execute("SELECT memory, glob FROM listed_paths").fetchall()

    def listed_rules(self) -> dict[str, object]:
        """Return the rules in each memory's frontmatter, not yet validated, by unmasked id."""
        query = "SELECT id, rules FROM listed_rules JOIN memories ON memories.rowid = memory"
        return {memory_id: json.loads(rules) for memory_id, rules in self._db.execute(query)}

    def rowids(self, memory_ids: Collection[str]) -> dict[str, int]:
        """Return the rowids of these unmasked ids, leaving out those not in the mirror."""
        if not memory_ids:
            return {}
        rows = self._db.execute("SELECT id, rowid FROM memories")
        return {memory_id: rowid for memory_id, rowid in rows if memory_id in memory_ids}

    def mentions_of(self, file_name: str) -> list[tuple[int, str]]:
        query = "SELECT memory, path FROM mentions WHERE name = ?"
        return self._db.execute(query, [file_name]).fetchall()

    def mentions_below(self, folder: str) -> list[tuple[int, str]]:
        query = "SELECT memory, path FROM mentions WHERE path > ? AND path < ?"
        return self._db.execute(query, [f"{folder}/", f"{folder}/{_LAST_CHARACTER}"]).fetchall()


def origins(db: sqlite3.Connection, known: Collection[str]) -> list[Origin]:
    """Return the origin of each memory that names its session and has no branch in `known`."""
    all_keys = "SELECT json_group_array(branch_key) FROM memories WHERE origin IS NOT NULL"
    keys = json.loads(db.execute(all_keys).fetchone()[0])
    unknown_keys = [key for key in keys if key not in known]
    rows = db.execute(
        "SELECT branch_key, origin, path, modified FROM memories"
        " WHERE origin IS NOT NULL AND branch_key IN (SELECT value FROM json_each(?))",
        [json.dumps(unknown_keys)],
    )
    return [Origin(key, session, os.fsdecode(path), time) for key, session, path, time in rows]


def _stems(words: Sequence[str]) -> dict[str, str]:
    """Return the stem that the full-text index gives each word.

    SQLite has no function for that, so the words are put into a tiny index in memory and read back.
    """
    with _STEMMING_LOCK:
        db = _stemming_connection()
        db.execute("BEGIN")
        try:
            db.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(words))
            rows = db.execute("SELECT doc, CAST(term AS BLOB) FROM stems").fetchall()
        finally:
            db.rollback()
    # The stemmer works on bytes, and can cut the last letter of a stem in two.
    return {words[number]: stem.decode(errors="ignore") for number, stem in rows}


@cache
def _stemming_connection() -> sqlite3.Connection:
    """Return a connection that stays open, since making its tables is slower than using them."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    atexit.register(db.close)
    db.executescript(_STEMMING_TABLES)
    return db
