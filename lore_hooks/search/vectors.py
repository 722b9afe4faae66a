"""Texts as vectors of words, in which a rare word counts for more."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lore_hooks.search import terms
from lore_hooks.search.corpus import Corpus

MAX_WORDS = 1500

# By word. Each weight has its rarity in it.
Vector = dict[str, float]


class NoteVector(NamedTuple):
    """A note's words as the mirror keeps them: without rarity, which changes as the store does."""

    # In tenths, and still text, because only a few of them are ever looked at.
    weights: dict[str, str]
    # The words of its name and description, with their repeats.
    headline: list[str]
    # The lengths that the two have with rarity.
    length: float
    headline_length: float


def rarity(size: int, holders: int) -> float:
    """1 for a word in one memory of `size`, and next to 0 for a word in all."""
    return math.log((size + 1) / holders) / math.log(size + 1)


def length(words: Iterable[str], weights: Iterable[float], rarities: Mapping[str, float]) -> float:
    """A word that `rarities` lacks counts as one that a single memory has."""
    pairs = zip(words, weights, strict=True)
    return math.hypot(*[weight * rarities.get(word, 1.0) for word, weight in pairs])


class Vocabulary:
    """The rarity of words in one store, each looked up once."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.rarities: dict[str, float] = {}
        # For the words that some memory has.
        self.frequencies: dict[str, int] = {}

    def vector(self, counted: Counter[str], padding: float) -> Vector:
        """A vector of at most length 1, from a count of chunks.

        The padding adds to the length first, or two words would resemble anything that has one.
        Words that no memory has count towards it too: they are what the text is about.
        """
        common = Counter(dict(terms.counts(counted).most_common(MAX_WORDS)))
        weights = terms.weights(common)
        unknown = weights.keys() - self.rarities.keys()
        if unknown:
            self.frequencies |= self._corpus.frequencies(unknown)
        for word in unknown:
            self.rarities[word] = rarity(self._corpus.size, self.frequencies.get(word, 1))
        weighted = {word: weight * self.rarities[word] for word, weight in weights.items()}
        whole = math.hypot(padding, *weighted.values())
        return {word: weight / whole for word, weight in weighted.items()}

    def of_text(self, text: str, padding: float) -> Vector:
        return self.vector(Counter(terms.chunks(text)), padding)

    def shares(self, vector: Vector, note: NoteVector) -> Vector:
        """What each word adds to the cosine between a vector and a whole note."""
        found = {}
        for word in vector.keys() & note.weights.keys():
            weight = int(note.weights[word]) / 10 * self.rarities[word]
            found[word] = vector[word] * weight / note.length
        return found

    def headline_cosine(self, vector: Vector, note: NoteVector) -> float:
        total = 0.0
        shared = Counter(word for word in note.headline if word in vector)
        for word, weight in terms.weights(shared).items():
            total += vector[word] * weight * self.rarities[word]
        if not total:
            return 0.0
        return total / note.headline_length


def cosine(one: Vector, other: Vector) -> float:
    return sum(one[word] * other[word] for word in one.keys() & other.keys())
