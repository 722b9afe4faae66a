"""Split a text into the pieces of a Unigram vocabulary, as multilingual models expect.

The tokenizers and sentencepiece libraries build a tree of all 250,000 pieces at every start, which
takes 0.5 to 0.9 seconds. Here the pieces are sorted once and saved to a file, which loads in 3 ms
and is searched by bisection.
"""

import io
import json
import math
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lore_hooks.util import files

# The ids of XLM-RoBERTa's special tokens.
START = 0
END = 2
UNKNOWN = 3
MAX_PIECE_LENGTH = 16
# Worse than any piece's score.
UNKNOWN_SCORE = -100.0
WORD_START = "\u2581"

_ROW = [("piece", f"U{MAX_PIECE_LENGTH}"), ("number", "i4"), ("score", "f8")]
_DROPPED = "[\x00-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]"
_SPACES = "[\u200b-\u200f\u2581\ufeff\ufffd]"


class _Split(NamedTuple):
    score: float
    numbers: tuple[int, ...]


class Tokenizer:
    """A tokenizer for the vocabulary in `source`, which it caches in `sorted_copy`."""

    def __init__(self, source: Path, sorted_copy: Path) -> None:
        with suppress(OSError, ValueError, EOFError, LookupError):
            self._table = np.load(sorted_copy, mmap_mode="r")
            # A crash can leave a file of the right size that ends in zeros.
            if self._table[-1]["piece"]:
                return
        self._table = _sorted_table(source)
        _save_table(self._table, sorted_copy)

    def tokens(self, text: str, limit: int) -> list[int]:
        """Return at most `limit` token ids, including the start and end tokens."""
        text = re.sub(_SPACES, " ", re.sub(_DROPPED, "", text))
        numbers = [START]
        for word in unicodedata.normalize("NFKC", text).split():
            numbers += self._split(WORD_START + word)
            if len(numbers) >= limit:
                break
        return [*numbers[: limit - 1], END]

    def _split(self, word: str) -> tuple[int, ...]:
        """Return the ids of the pieces that spell the word with the best total score (Viterbi)."""
        spans = []
        for end in range(1, len(word) + 1):
            spans += [(start, end) for start in range(max(end - MAX_PIECE_LENGTH, 0), end)]
        known = self._look_up([word[start:end] for start, end in spans])
        best = [_Split(0, ())] + [_Split(-math.inf, ())] * len(word)
        for start, end in spans:
            if word[start:end] not in known and end - start > 1:
                continue
            number, score = known.get(word[start:end], (UNKNOWN, UNKNOWN_SCORE))
            score += best[start].score
            numbers = best[start].numbers
            # A run of unknown letters is one piece.
            if number != UNKNOWN or numbers[-1:] != (UNKNOWN,):
                numbers += (number,)
            if score > best[end].score:
                best[end] = _Split(score, numbers)
        return best[-1].numbers

    def _look_up(self, pieces: list[str]) -> dict[str, tuple[int, float]]:
        """Return the id and score of each piece that exists.

        In place of a piece that does not exist, the result has its neighbour in the table.
        """
        column = self._table["piece"]
        places = column.searchsorted(np.array(pieces, column.dtype))
        rows = self._table[np.minimum(places, len(column) - 1)]
        return {piece: (number, score) for piece, number, score in rows.tolist()}


def _sorted_table(source: Path) -> NDArray[Any]:
    """Read the vocabulary from a `tokenizer.json`, and return it sorted by piece."""
    model = json.loads(source.read_bytes())["model"]
    if model.get("type", "Unigram") != "Unigram" or model.get("unk_id") != UNKNOWN:
        raise ValueError("lore reads only the vocabulary of multilingual XLM-RoBERTa")
    rows = []
    for number, (piece, score) in enumerate(model["vocab"]):
        # A text that spells a special token, as "<s>" does, is only text.
        if number > UNKNOWN and score < 0:
            rows.append((piece, number, score))
    return np.array(sorted(rows), _ROW)


def _save_table(table: NDArray[Any], path: Path) -> None:
    data = io.BytesIO()
    np.save(data, table)
    # If the cache cannot be written, the next start sorts again.
    with suppress(OSError):
        files.replace(path, data.getvalue())
