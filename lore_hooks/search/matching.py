"""Rank memories against a typed query.

`search` ranks by words: BM25 over any of the query's words, and how much of the query each memory
covers. `fuse` combines that result with the cosines from search by meaning.

A cosine says little by itself, because it depends on the model, the language and the store. `fuse`
therefore uses a memory's lead: its z-score, or how many standard deviations closer to the query it
is than the average memory.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Set
from itertools import chain
from typing import NamedTuple

from lore_hooks.memories.memory import INDEX
from lore_hooks.search import terms, variants
from lore_hooks.search.corpus import SAFE_PREFIX_LENGTH, Corpus, word_prefixes
from lore_hooks.search.query import Phrase, Query, one_edit_away
from lore_hooks.search.terms import STOP_WORDS

# The weight of a match in the name, in the description and in the body. The tasks of a
# memory's cues have FTS5's default weight of 1.
FIELD_WEIGHTS = (4, 3, 1)
# A result that covers less of the query than this is weak, and only a few of those are returned.
MIN_COVERAGE = 0.45
MAX_WEAK = 3
# The weight of a related word, or of a guess at what was meant.
INEXACT_WEIGHT = 0.7
# The weight of finding two words of the query next to each other.
NEIGHBOUR_WEIGHT = 0.5
# The weight of a match in MEMORY.md.
INDEX_WEIGHT = 0.5
# A word that no memory has may be unfinished or mistyped, if it has at least this many letters.
MIN_UNFINISHED_LENGTH = 3
MIN_TYPO_LENGTH = 4
# How many completions, corrections or related words are tried for one word.
MAX_ALTERNATIVES = 4
# Related words are not looked up for a word that has this many matches of its own.
ENOUGH_MATCHES = 50
# In a store of up to this many memories, a word's absence says little.
TINY_STORE = 10

# A match that covers this much of the query needs no confirmation by meaning.
SURE_COVERAGE = 0.8
# What one standard deviation is worth. The best match of all the words is worth 1.
MEANING_WEIGHT = 0.2
# A match of only some of the words is weak, unless its meaning leads by this much.
AGREEING_LEAD = 1
# A memory found by meaning alone is a strong result only if it reaches both of these.
CLEAR_LEAD = 3
CLEAR_COSINE = 0.65
# A doubtful match of a word covers nothing, yet counts for more than no match.
DOUBTFUL_COVERAGE = 0.3
MAX_WEAK_FUSED = 5

# The strength of a match, by rowid.
Matches = dict[int, float]


class Results(NamedTuple):
    """The result of a search by words."""

    # The best result comes first.
    rowids: list[int]
    # These two also include the weak matches that were left out. Coverage runs from 0 to 1.
    scores: Matches
    coverage: Matches
    weak: set[int]
    # For each word of the query that no memory has, the words that were searched for instead.
    guesses: dict[str, list[str]]
    # The prefixes of all the words that were searched for, and the variants that were found.
    prefixes: list[str]
    # The memories of the whole store that call themselves superseded.
    superseded: Set[int] = frozenset()


class Fused(NamedTuple):
    """The result of a search by words and by meaning together."""

    # The best result comes first.
    rowids: list[int]
    scores: Matches
    weak: set[int]


class _WordMatches(NamedTuple):
    # The matches of the word, or of the guesses if no memory has the word.
    direct: Matches
    # The further matches of words with the same prefix.
    related: Matches
    guesses: list[str]
    # The memories that count as having the word.
    holders: set[int]
    # The variants of the word that were found.
    variants: list[str]


def search(corpus: Corpus, query: Query, allowed: set[int] | None) -> Results:
    """Search the `allowed` memories, or all of them if that is None."""
    prefixes = word_prefixes(corpus, query.words)
    scores: Matches = defaultdict(float)
    rarities = {}
    rowids_by_word = {}
    guesses = {}
    absent = set()
    found_variants = []

    for word in query.words:
        found = _find_word(corpus, word, prefixes[word])
        if not found.direct and terms.find_emoji(word):
            continue  # An emoji that no memory has is probably just decoration.
        found_variants += found.variants
        rowids_by_word[word] = found.holders
        rarities[word] = _rarity(corpus.size, len(rowids_by_word[word]))
        # The square root damps rarity: in a small store, an everyday word is often rare by chance.
        weight = math.sqrt(rarities[word])
        if found.guesses or not found.direct:
            absent.add(word)
        if found.guesses:
            guesses[word] = found.guesses
            weight *= INEXACT_WEIGHT
        _add_scores(scores, found.direct, weight)
        _add_scores(scores, found.related, INEXACT_WEIGHT * weight)

    for phrase in dict.fromkeys(query.compounds + query.pairs):
        matches = _find_phrase(corpus, "".join(phrase))
        if absent.isdisjoint(phrase):
            matches |= _find_phrase(corpus, " ".join(phrase))
        weight = math.sqrt(_rarity(corpus.size, len(matches)))
        if phrase not in query.compounds:
            weight *= NEIGHBOUR_WEIGHT
        _add_scores(scores, matches, weight)
        for word in rowids_by_word.keys() & phrase:
            rowids_by_word[word].update(matches)

    for rowid in corpus.select(INDEX) & scores.keys():
        scores[rowid] *= INDEX_WEIGHT

    candidates = set(scores)
    if allowed is not None:
        candidates &= allowed
    for phrase in query.required:
        candidates &= _with_exact_phrase(corpus, phrase)
    scores = {rowid: scores[rowid] for rowid in candidates}
    coverage = _coverage(rarities, rowids_by_word)
    rowids, weak = _rank(candidates, scores, coverage)

    if guesses:
        prefixes |= word_prefixes(corpus, list(chain.from_iterable(guesses.values())))
    highlighted = list(dict.fromkeys([*prefixes.values(), *found_variants]))
    superseded = corpus.superseded()
    rowids = _superseded_last(rowids, superseded, weak)
    return Results(rowids, scores, coverage, weak, guesses, highlighted, superseded)


def is_settled(words: Results) -> bool:
    """Return whether the words found a clear answer, so that search by meaning is not needed."""
    if not words.rowids or words.guesses:
        return False
    return words.coverage.get(words.rowids[0], 0) >= SURE_COVERAGE


def fuse(words: Results, cosines: Mapping[int, float], allowed: set[int] | None) -> Fused:
    """Rank the `allowed` memories by words and by meaning together.

    `cosines` must cover the whole store, so that a filter changes no memory's lead.
    """
    leads = _leads(cosines)
    candidates = words.scores.keys() | {rowid for rowid, lead in leads.items() if lead >= 0}
    if allowed is not None:
        candidates &= allowed

    best = max(words.scores.values(), default=0) or 1
    scores = {}
    for rowid in candidates:
        coverage = words.coverage.get(rowid) or DOUBTFUL_COVERAGE
        by_words = words.scores.get(rowid, 0) / best * coverage
        scores[rowid] = by_words + MEANING_WEIGHT * leads.get(rowid, 0)

    strong = _clear_by_meaning(cosines, leads)
    for rowid in set(words.rowids) - words.weak:
        if words.coverage.get(rowid, 0) >= SURE_COVERAGE or _meaning_agrees(leads, rowid):
            strong.add(rowid)

    ranked = _best_first(candidates, scores)
    weak = set([rowid for rowid in ranked if rowid not in strong][:MAX_WEAK_FUSED])
    rowids = [rowid for rowid in ranked if rowid in strong or rowid in weak]
    return Fused(_superseded_last(rowids, words.superseded, weak), scores, weak)


def _add_scores(scores: Matches, matches: Matches, weight: float) -> None:
    for rowid, strength in matches.items():
        scores[rowid] += weight * strength


def _rank(candidates: set[int], scores: Matches, coverage: Matches) -> tuple[list[int], set[int]]:
    """Return the results with the best first, and those of them that are weak."""
    strong = {rowid for rowid in candidates if coverage.get(rowid, 0) >= MIN_COVERAGE}
    weak = set(_best_first(candidates - strong, scores)[:MAX_WEAK])
    return _best_first(strong | weak, scores), weak


def _superseded_last(rowids: list[int], superseded: Set[int], weak: set[int]) -> list[int]:
    """Move the superseded results below all others, except that none goes below a weak one."""
    if superseded.isdisjoint(rowids):
        return rowids
    return sorted(rowids, key=lambda rowid: (rowid in weak, rowid in superseded))


def _best_first(rowids: set[int], scores: Matches) -> list[int]:
    """Sort by descending score, and by rowid where scores are equal."""
    return sorted(sorted(rowids), key=scores.__getitem__, reverse=True)


def _rarity(total: int, frequency: float) -> float:
    """Return BM25's inverse document frequency for a word in `frequency` of `total` memories."""
    if not frequency:
        # A tiny store lacks most words, so there an absent word counts like one in one memory.
        frequency = min(1, total, TINY_STORE / max(total, 1))
    return math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))


def _find_phrase(corpus: Corpus, phrase: str, *, prefix: bool = False) -> Matches:
    """Return the BM25 strength of each match, without the factor for rarity."""
    rows = corpus.bm25(phrase, FIELD_WEIGHTS, prefix=prefix)
    # FTS5 multiplies each score by its own measure of rarity, which is next to zero for a word in
    # half of the memories. That is common in a small store, so the factor is divided out again.
    fts_rarity = math.log((corpus.size - len(rows) + 0.5) / (len(rows) + 0.5))
    if fts_rarity <= 0:
        fts_rarity = 1e-6
    scale = -1 / fts_rarity
    return {rowid: scale * score for rowid, score in rows}


def _find_word(corpus: Corpus, word: str, prefix: str) -> _WordMatches:
    """Return the matches of a word, of its variants and related words, or of guesses at it."""
    if terms.is_unspaced(word):
        # These scripts are indexed in pairs of letters, so one letter is the start of a pair.
        direct = _find_phrase(corpus, word, prefix=len(word) == 1)
        return _WordMatches(direct, {}, [], set(direct), [])

    direct = _find_phrase(corpus, word)
    if terms.find_emoji(word):
        return _WordMatches(direct, {}, [], set(direct), [])
    others = variants.find_variants(corpus, word)
    by_variant = _find_variants(corpus, word, others)
    holders = set(direct).union(*by_variant.values())
    guesses = [] if holders else _guesses(corpus, word)
    # The best guess goes last, so that its score is the one that stays.
    for guess in reversed(guesses):
        matches = _find_phrase(corpus, guess)
        direct |= matches
        if variants.is_typo(word, guess):
            holders.update(matches)

    related: Matches = {}
    if len(prefix) >= SAFE_PREFIX_LENGTH and word.isalpha() and len(direct) < ENOUGH_MATCHES:
        for other in _most_frequent(corpus.beginning_with(prefix)):
            if other != word and other not in guesses:
                related |= _find_phrase(corpus, other)
    if not direct:
        holders.update(related)

    if len(holders) < ENOUGH_MATCHES:
        for other in others.doubtful[:MAX_ALTERNATIVES]:
            by_variant.setdefault(other, _find_phrase(corpus, other))
    for matches in by_variant.values():
        related = matches | related
    for rowid in direct:
        related.pop(rowid, None)
    return _WordMatches(direct, related, guesses, holders, list(by_variant))


def _find_variants(corpus: Corpus, word: str, others: variants.Variants) -> dict[str, Matches]:
    """Return the matches of each variant that stands for the word in some memory."""
    found = {}
    for other in others.outside_english:
        found[other] = _restrict(_find_phrase(corpus, other), corpus.not_english())
    for other in others.anywhere:
        found[other] = _find_phrase(corpus, other)
    for first, last in variants.split_compound(corpus, word):
        matches = _restrict(
            _find_phrase(corpus, last), corpus.not_english() & _find_phrase(corpus, first).keys()
        )
        for part in (first, last):
            found[part] = matches | found.get(part, {})
    return {other: matches for other, matches in found.items() if matches}


def _restrict(matches: Matches, rowids: set[int]) -> Matches:
    return {rowid: matches[rowid] for rowid in rowids & matches.keys()}


def _guesses(corpus: Corpus, word: str) -> list[str]:
    """Return completions, then corrections, for a word that no memory contains."""
    guesses = []
    if len(word) >= MIN_UNFINISHED_LENGTH and not word.isdigit():
        guesses += _most_frequent(corpus.beginning_with(word))
    letters = sum(character.isalpha() for character in word)
    if letters >= MIN_TYPO_LENGTH:
        guesses += _most_frequent(_corrections(corpus, word))
    return guesses


def _corrections(corpus: Corpus, word: str) -> dict[str, int]:
    """Return the indexed words that are one edit away, with how many memories contain each."""
    edits = one_edit_away(word) - STOP_WORDS
    # Most edits keep the word's start, and one look at that range is quicker than one for each.
    start = word[:MIN_UNFINISHED_LENGTH]
    found = corpus.frequencies([edit for edit in edits if not edit.startswith(start)])
    found |= corpus.beginning_with(start)
    return {edit: found[edit] for edit in sorted(edits & found.keys())}


def _most_frequent(frequencies: dict[str, int]) -> list[str]:
    return sorted(frequencies, key=lambda word: -frequencies[word])[:MAX_ALTERNATIVES]


def _with_exact_phrase(corpus: Corpus, phrase: Phrase) -> set[int]:
    """Return the memories with exactly these words in a row, not just other forms of them."""
    words = " ".join(phrase)
    if len(words) == 1 and terms.is_unspaced(words):
        return set(_find_phrase(corpus, words, prefix=True))
    return corpus.with_exact_phrase(words)


def _coverage(rarities: dict[str, float], rowids_by_word: dict[str, set[int]]) -> Matches:
    """Return the share of the query that each memory matches. Rare words count for more."""
    # An unspaced script is searched in overlapping pairs of letters. A pair that no memory has,
    # next to one that some memory has, probably spans two words, so it does not count as missing.
    found_pairs = [word for word in rarities if rowids_by_word[word] and terms.is_unspaced(word)]
    first_letters = {pair[0] for pair in found_pairs}
    last_letters = {pair[-1] for pair in found_pairs}
    total = 0.0
    for word, rarity in rarities.items():
        overlaps_found_pair = word[0] in last_letters or word[-1] in first_letters
        if rowids_by_word[word] or not overlaps_found_pair:
            total += rarity

    coverage: Matches = defaultdict(float)
    for word, rarity in rarities.items():
        share = rarity / total
        for rowid in rowids_by_word[word]:
            coverage[rowid] += share
    return coverage


def _leads(cosines: Mapping[int, float]) -> Matches:
    """Return each cosine's z-score."""
    if not cosines:
        return {}
    mean = sum(cosines.values()) / len(cosines)
    spread = math.sqrt(sum((cosine - mean) ** 2 for cosine in cosines.values()) / len(cosines))
    return {rowid: (cosine - mean) / (spread or 1) for rowid, cosine in cosines.items()}


def _meaning_agrees(leads: Matches, rowid: int) -> bool:
    """Return whether a memory leads by enough, is the closest of all, or has no vector."""
    if rowid not in leads:
        return True
    return leads[rowid] >= AGREEING_LEAD or leads[rowid] == max(leads.values())


def _clear_by_meaning(cosines: Mapping[int, float], leads: Matches) -> set[int]:
    """Return the memories that are close enough to be an answer without any matching word."""
    # The more memories there are, the further the closest one leads by chance.
    by_chance = math.sqrt(2 * math.log(len(leads) or 1))
    needed = max(CLEAR_LEAD, by_chance)
    return {rowid for rowid in leads if leads[rowid] >= needed and cosines[rowid] >= CLEAR_COSINE}
