"""Rank memories against a change. No signal is enough alone, so three are added up.

The score is the cosine between the two texts, plus a share for a mention of a changed path and
one for rare identifiers in common. `benchmarks/quality.py` measures the constants' effect.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lore_hooks.git.change import Change
from lore_hooks.memories.memory import HISTORY
from lore_hooks.search import terms
from lore_hooks.search.corpus import Corpus
from lore_hooks.util import text

MIN_SCORE = 0.22
MENTION_WEIGHT = 0.12
IDENTIFIER_WEIGHT = 0.05
# A file name without its folder may mean another file.
BARE_NAME_WEIGHT = 0.7
PATH_WORD_REPEATS = 3
# Pads the change's vector: two or three words would otherwise resemble anything that has one.
MIN_LENGTH = 8
# An identifier is rare in so many memories, or in a tenth of them.
RARE = 2

MAX_WORDS = 1500
MAX_PROBES = 50
MAX_CANDIDATES = 150


class Ranked(NamedTuple):
    rowid: int
    score: float
    reason: str
    evidence: str


def rank(corpus: Corpus, change: Change) -> list[Ranked]:
    chunks = Counter(terms.chunks(change.lines))
    counted = terms.counts(
        chunks + Counter(terms.chunks(" ".join(change.paths)) * PATH_WORD_REPEATS)
    )
    weights = terms.weights(Counter(dict(counted.most_common(MAX_WORDS))))
    holders = corpus.frequencies(weights)
    rarity = {word: _rarity(corpus, holders.get(word, 1)) for word in weights}
    # Words that no memory has count towards the length: they are what the change is about.
    length = math.hypot(MIN_LENGTH, *(weights[word] * rarity[word] for word in weights))
    wanted = {word: weights[word] * rarity[word] / length for word in holders}
    identifiers = {
        word: spelled
        for word, spelled in terms.identifiers(chunks).items()
        if 0 < holders.get(word, 0) <= max(RARE, corpus.size / 10)
    }
    mentions = _mentions(corpus, change)

    ranked = []
    for rowid, has in _candidates(corpus, wanted, mentions):
        shares = {word: wanted[word] * int(has[word]) / 1000 for word in wanted.keys() & has.keys()}
        shared = sorted(identifiers.keys() & has.keys(), key=lambda word: (holders[word], word))
        mention, path = mentions.get(rowid, (0.0, ""))
        score = sum(shares.values()) + mention
        score += IDENTIFIER_WEIGHT * math.log1p(sum(rarity[word] for word in shared))
        if score < MIN_SCORE:
            continue
        if path and (mention >= MENTION_WEIGHT / 2 or not shared):
            ranked.append(Ranked(rowid, score, f"mentions {path}", path))
        elif shared:
            names = [identifiers[word] for word in shared[:3]]
            reason = f"names {', '.join(names)}, as the changed lines do"
            ranked.append(Ranked(rowid, score, reason, names[0]))
        else:
            words = ", ".join(sorted(shares, key=lambda word: (-shares[word], word))[:3])
            ranked.append(Ranked(rowid, score, f"shares words with the change: {words}", words))
    return sorted(ranked, key=lambda one: (-one.score, one.rowid))


def _rarity(corpus: Corpus, holders: int) -> float:
    """1 for a word in one memory, and next to 0 for a word in all."""
    return math.log((corpus.size + 1) / holders) / math.log(corpus.size + 1)


def _mentions(corpus: Corpus, change: Change) -> dict[int, tuple[float, str]]:
    """Each memory's strongest mention of a changed path."""
    # One of many changed files says little about the change. A path that the user names says all.
    share_of_change = 1.0
    if change.lines and change.paths:
        share_of_change = 1 / len(change.paths)
    few = min(2 * RARE, max(RARE, corpus.size / 4))
    best: dict[int, tuple[float, str]] = {}
    for path in map(text.from_file_name, change.paths):
        found = _mentioning(corpus, path, may_be_folder=not change.lines)
        naming_in_full = sum(weight == 1 for weight, _ in found.values())
        for rowid, (weight, named) in found.items():
            rivals = len(found)
            if weight == 1:
                rivals = naming_in_full
            # The only changed path is evidence enough, unless many memories name it.
            if_alone = 2 * min(1, math.sqrt(few / rivals))
            # One path of several counts for less with each memory that names it.
            if_one_of_many = 1 / math.sqrt(len(found))
            strength = share_of_change * if_alone + (1 - share_of_change) * if_one_of_many
            mention = (MENTION_WEIGHT * weight * strength, named)
            best[rowid] = max(best.get(rowid, mention), mention)
    return best


def _mentioning(corpus: Corpus, path: str, *, may_be_folder: bool) -> dict[int, tuple[float, str]]:
    name = path.rpartition("/")[2]
    found: dict[int, tuple[float, str]] = {}
    for rowid, named in corpus.mentions_of(name):
        # Either the end of the changed path, or the changed path from the root of the disk.
        if f"/{path}".endswith(f"/{named}") or ("/" in path and named.endswith(f"/{path}")):
            match = (1.0, min(named, path, key=len))
            if named == name and name != path:
                match = (BARE_NAME_WEIGHT, name)
            found[rowid] = max(found.get(rowid, match), match)
    if may_be_folder and "." not in name[1:]:
        for rowid, named in corpus.mentions_below(path):
            found.setdefault(rowid, (1.0, named))
    return found


def _candidates(
    corpus: Corpus, wanted: dict[str, float], mentions: dict[int, tuple[float, str]]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The most promising memories, each with its words' weights in thousandths."""
    promise: defaultdict[int, float] = defaultdict(float)
    for word in sorted(wanted, key=lambda word: -wanted[word])[:MAX_PROBES]:
        for rowid in corpus.holders(word):
            promise[rowid] += wanted[word]
    for rowid, (strength, _) in mentions.items():
        promise[rowid] += strength / MENTION_WEIGHT
    facts = promise.keys() - corpus.select(HISTORY)
    for rowid in sorted(facts, key=lambda rowid: -promise[rowid])[:MAX_CANDIDATES]:
        yield rowid, corpus.word_weights(rowid)
