"""Define the simple methods that lore is compared with. Each returns file paths, best first."""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing

from lore_hooks.memories.memory import Memory
from lore_hooks.search.change import Change

# A file name is rare if at most this many memories mention it.
RARE = 3


def _text(memory: Memory) -> str:
    return f"{memory.name}\n{memory.description or ''}\n{memory.content}"


def _full_text(memories: Sequence[Memory], query: str, joiner: str, tokenizer: str) -> list[str]:
    """Return the matches of a plain FTS5 search, with the query's words joined by `joiner`."""
    match = joiner.join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE t USING fts5(a, b, c, tokenize='{tokenizer}')")
        rows = [(one.name, one.description, one.content) for one in memories]
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        found = db.execute("SELECT rowid FROM t(?) ORDER BY bm25(t, 4, 3, 1)", [match])
        return [memories[rowid - 1].file_path for (rowid,) in found]


def _mentioning(memories: Sequence[Memory], word: str) -> list[str]:
    return [one.file_path for one in memories if word in _text(one)]


def _exact_path(memories: Sequence[Memory], change: Change) -> list[str]:
    return [file for path in change.paths for file in _mentioning(memories, path)]


def _rare_name(memories: Sequence[Memory], change: Change) -> list[str]:
    groups = (_mentioning(memories, path.rpartition("/")[2]) for path in change.paths)
    return [file for group in groups if len(group) <= RARE for file in group]


def _cosine(memories: Sequence[Memory], change: Change) -> list[str]:
    """Return the three memories most like the change by tf-idf, if they score over 0.15."""
    texts = [*map(_text, memories), " ".join([*change.paths, change.lines])]
    counts = [Counter(re.findall(r"[^\W_]+", text.lower())) for text in texts]
    document_counts = Counter(word for words in counts[:-1] for word in words)
    *vectors, wanted = (
        {
            word: (1 + math.log(times)) * math.log(len(counts) / document_counts[word])
            for word, times in words.items()
            if word in document_counts
        }
        for words in counts
    )
    scores = {
        one.file_path: sum(weight * wanted.get(word, 0) for word, weight in vector.items())
        / (math.hypot(*vector.values()) * math.hypot(*wanted.values()) or 1)
        for one, vector in zip(memories, vectors, strict=True)
    }
    return [file for file in sorted(scores, key=lambda f: -scores[f])[:3] if scores[file] > 0.15]


SEARCH: dict[str, Callable[[Sequence[Memory], str], list[str]]] = {
    "every word required": lambda memories, query: _full_text(memories, query, " ", "unicode61"),
    "any word, stemmed, BM25": lambda memories, query: _full_text(
        memories, query, " OR ", "porter"
    ),
}
RELEVANCE: dict[str, Callable[[Sequence[Memory], Change], list[str]]] = {
    "exact path mentioned": _exact_path,
    "rare file name mentioned": _rare_name,
    "tf-idf cosine over 0.15": _cosine,
}
