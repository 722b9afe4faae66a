"""Rank memories against a query: BM25 over any of its words, and how much of it each covers."""

import math
from collections import defaultdict

from lore_hooks.memories.memory import INDEX
from lore_hooks.search import terms
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.query import Phrase, Query, one_edit_away
from lore_hooks.search.stopwords import STOP_WORDS

# Of a match in the name, in the description and in the body.
FIELD_WEIGHTS = (4, 3, 1)
MAX_WEAK = 3
# A result that covers less of the query than this is weak.
MIN_COVERAGE = 0.45
# What a match is worth if it is not the word itself.
INEXACT_WEIGHT = 0.7
NEIGHBOUR_WEIGHT = 0.5
INDEX_WEIGHT = 0.5
MIN_PREFIX_LENGTH = 3
MIN_TYPO_LENGTH = 4
MAX_STAND_INS = 4
TINY_STORE = 10
# With so many exact matches, words that are only alike are not worth their time.
PLENTY = 50

# The strength of a match, by rowid.
Matches = dict[int, float]


# A rowid, its score, and whether it is weak.
Ranked = tuple[int, float, bool]


def search(
    corpus: Corpus, query: Query, allowed: set[int] | None
) -> tuple[list[Ranked], dict[str, list[str]]]:
    """The results, best first, and for each word of the query those that stood in for it."""
    total = corpus.size
    scores: Matches = defaultdict(float)
    weights, holders, used = {}, {}, {}

    def add(matches: Matches, weight: float) -> None:
        for rowid, strength in matches.items():
            scores[rowid] += weight * strength

    # Rarity is damped: in a store this small, an everyday word is often rare by chance.
    for word in query.words:
        exact, related, stand_ins = _find_word(corpus, word)
        weights[word], holders[word] = _rarity(total, len(exact or related)), set(exact or related)
        weight = math.sqrt(weights[word]) * (INEXACT_WEIGHT if stand_ins else 1)
        add(exact, weight)
        add({row: related[row] for row in related if row not in exact}, INEXACT_WEIGHT * weight)
        used[word] = stand_ins
    for phrase in dict.fromkeys(query.compounds + query.pairs):
        matches = _find(corpus, "".join(phrase)) | _find(corpus, " ".join(phrase))
        weight = 1 if phrase in query.compounds else NEIGHBOUR_WEIGHT
        add(matches, weight * math.sqrt(_rarity(total, len(matches))))
        for word in holders.keys() & phrase:
            holders[word].update(matches)
    for rowid in corpus.select(INDEX) & scores.keys():
        scores[rowid] *= INDEX_WEIGHT

    candidates = set(scores) if allowed is None else scores.keys() & allowed
    for phrase in query.required:
        candidates &= _holding(corpus, phrase)
    covered = _coverage(weights, holders)
    ranked, weak_so_far = [], 0
    for rowid in sorted(sorted(candidates), key=scores.__getitem__, reverse=True):
        weak = covered[rowid] < MIN_COVERAGE
        weak_so_far += weak
        if not weak or weak_so_far <= MAX_WEAK:
            ranked.append((rowid, scores[rowid], weak))
    return ranked, used


def _rarity(total: int, frequency: int) -> float:
    # A tiny store lacks most words, so there an absent word says no more than a rare one.
    holders = frequency or min(1, TINY_STORE / max(total, 1))
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _find(corpus: Corpus, phrase: str, *, prefix: bool = False) -> Matches:
    rows = corpus.bm25(phrase, FIELD_WEIGHTS, prefix=prefix)
    # Divide out FTS5's own rarity: it is zero for a word in half of a small store's memories.
    built_in = math.log((corpus.size - len(rows) + 0.5) / (len(rows) + 0.5))
    scale = -1 / (built_in if built_in > 0 else 1e-6)
    return {rowid: scale * score for rowid, score in rows}


def _find_word(corpus: Corpus, word: str) -> tuple[Matches, Matches, list[str]]:
    """The matches of a word, those of words like it, and the words that stood in for it."""
    if terms.is_unspaced(word):
        return _find(corpus, word, prefix=len(word) == 1), {}, []
    exact = _find(corpus, word)
    stand_ins: list[str] = []
    if not exact and not word.isdigit():
        if len(word) >= MIN_PREFIX_LENGTH:
            stand_ins += _commonest(corpus.beginning_with(word))
        if sum(map(str.isalpha, word)) >= MIN_TYPO_LENGTH:
            stand_ins += _commonest(corpus.frequencies(one_edit_away(word) - STOP_WORDS))
    for other in reversed(stand_ins):
        exact |= _find(corpus, other)
    related: Matches = {}
    if len(word) >= terms.ROOT_LENGTH and word.isalpha() and len(exact) < PLENTY:
        for other in _commonest(corpus.beginning_with(terms.root(word))):
            related |= _find(corpus, other) if other != word else {}
    return exact, related, stand_ins


def _commonest(frequencies: dict[str, int]) -> list[str]:
    return sorted(frequencies, key=lambda word: -frequencies[word])[:MAX_STAND_INS]


def _holding(corpus: Corpus, phrase: Phrase) -> set[int]:
    """The rows with exactly these words in a row. FTS5 alone would accept other forms of them."""
    words = " ".join(phrase)
    if len(words) == 1 and terms.is_unspaced(words):
        return set(_find(corpus, words, prefix=True))
    return corpus.holding_exactly(words)


def _coverage(weights: dict[str, float], holders: dict[str, set[int]]) -> Matches:
    """The share of the query that each row matches, with rare words counting for more."""
    covered: Matches = defaultdict(float)
    # In an unspaced script, an unknown pair that overlaps a known one just spans two words.
    known = [word for word in weights if holders[word] and terms.is_unspaced(word)]
    starts, ends = {word[0] for word in known}, {word[-1] for word in known}
    whole = sum(
        weight
        for word, weight in weights.items()
        if holders[word] or not (word[0] in ends or word[-1] in starts)
    )
    for word, weight in weights.items():
        for rowid in holders[word]:
            covered[rowid] += weight / whole
    return covered
