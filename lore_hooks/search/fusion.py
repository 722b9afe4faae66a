"""Rank by words and by meaning together.

A cosine says little by itself: it depends on the model, the language and the store. What counts
is a note's lead, which is how many standard deviations closer it is than the average note.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from lore_hooks.search.matching import Matches, Results

# A match that covers so much of the query needs no second opinion.
SURE_COVERAGE = 0.8
# What one standard deviation is worth. The best match of all the words is worth 1.
MEANING_WEIGHT = 0.2
# A match of only some of the words is weak, unless its meaning leads by so much.
AGREEING_LEAD = 1
# Meaning alone makes an answer only with both of these.
CLEAR_LEAD = 3
CLEAR_COSINE = 0.65
# A doubtful match of a word covers nothing, yet counts for more than no match.
DOUBTFUL_COVERAGE = 0.3
MAX_WEAK = 5


class Fused(NamedTuple):
    # The best result comes first.
    rowids: list[int]
    scores: Matches
    weak: set[int]


def is_settled(words: Results) -> bool:
    """Whether the words have found the answer by themselves."""
    if not words.rowids or words.guesses:
        return False
    return words.coverage.get(words.rowids[0], 0) >= SURE_COVERAGE


def fuse(words: Results, cosines: Mapping[int, float], allowed: set[int] | None) -> Fused:
    """`cosines` covers the whole store, so that a filter changes no note's lead."""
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
        if words.coverage.get(rowid, 0) >= SURE_COVERAGE or _agrees(leads, rowid):
            strong.add(rowid)

    ranked = sorted(sorted(candidates), key=scores.__getitem__, reverse=True)
    weak = set([rowid for rowid in ranked if rowid not in strong][:MAX_WEAK])
    return Fused([rowid for rowid in ranked if rowid in strong or rowid in weak], scores, weak)


def _leads(cosines: Mapping[int, float]) -> Matches:
    if not cosines:
        return {}
    mean = sum(cosines.values()) / len(cosines)
    spread = math.sqrt(sum((cosine - mean) ** 2 for cosine in cosines.values()) / len(cosines))
    return {rowid: (cosine - mean) / (spread or 1) for rowid, cosine in cosines.items()}


def _agrees(leads: Matches, rowid: int) -> bool:
    """Meaning has no say about a note without a vector, and always agrees with the closest."""
    if rowid not in leads:
        return True
    return leads[rowid] >= AGREEING_LEAD or leads[rowid] == max(leads.values())


def _clear_by_meaning(cosines: Mapping[int, float], leads: Matches) -> set[int]:
    # The more notes there are, the further the closest one leads by chance.
    by_chance = math.sqrt(2 * math.log(len(leads) or 1))
    needed = max(CLEAR_LEAD, by_chance)
    return {rowid for rowid in leads if leads[rowid] >= needed and cosines[rowid] >= CLEAR_COSINE}
