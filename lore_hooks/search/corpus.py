"""What ranking needs to know about a project's memories. The mirror provides it.

Texts as vectors of words, in which a rare word counts for more.

The rule for which words are forms of one word, such as "pinned" and "pinning".

English endings are known only to SQLite's Porter stemmer, which the full-text index matches with.
Everything else goes by a word's prefix: the part that the stemmer keeps, and never the last few
letters of a long word, because other languages have their endings there. A search counts words
with the same prefix as related, and a snippet highlights them.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from lore_hooks.search import terms

MAX_VECTOR_WORDS = 1500

# By word. Each weight has its rarity in it.
Vector = dict[str, float]


TOKENIZER = "porter ascii"
# How many letters of a long word are taken for its ending, whatever its language.
ENDING_LENGTH = 3
# Unrelated words often share a shorter prefix than this, unless the stemmer chose it.
SAFE_PREFIX_LENGTH = 5
MIN_PREFIX_LENGTH = 3


class Corpus(Protocol):
    """The memories of one project, each identified by its rowid."""

    size: int

    def select(self, kind: str | None, source: str | None = None) -> set[int]:
        """The memories of one type and one source. None means any type or any source."""

    def frequencies(self, words: Collection[str]) -> dict[str, int]:
        """How many memories contain each of these words. Words that none has are left out."""

    def beginning_with(self, prefix: str) -> dict[str, int]:
        """The words that begin with `prefix`, and how many memories contain each."""

    def spelled(self, keys: Collection[str], *, english: bool = False) -> list[str]:
        """The words with one of these `languages.key`s.

        `english` asks for those of English memories instead, of which only the long ones and
        those with "ae", "oe" or "ue" are known.
        """

    def containing(self, part: str, *, english: bool = False) -> list[str]:
        """Like `spelled`, but the words whose key has `part` in it."""

    def not_english(self) -> set[int]:
        """The memories that do not seem to be written in English."""

    def stems(self, words: Sequence[str]) -> dict[str, str]:
        """The stem that the full-text index reduces each of these words to."""

    def bm25(
        self, phrase: str, field_weights: tuple[int, int, int], *, prefix: bool = False
    ) -> list[tuple[int, float]]:
        """The rowid and FTS5's score of each memory that matches. A lower score is better."""

    def with_exact_phrase(self, phrase: str) -> set[int]:
        """The memories that have these words in a row, spelled exactly like this."""

    def holders(self, word: str) -> list[int]:
        """The memories that contain this word, spelled exactly like this."""

    def memory_vector(self, rowid: int) -> "MemoryVector":
        """A memory's words and their weights."""

    def listed_paths(self) -> list[tuple[int, str]]:
        """The rowid and the glob for each entry under `paths` in a memory's frontmatter."""

    def mentions_of(self, file_name: str) -> list[tuple[int, str]]:
        """The rowid and the path for each mention of a path that ends in this name."""

    def mentions_below(self, folder: str) -> list[tuple[int, str]]:
        """The rowid and the path for each mention of a path inside this folder."""


class MemoryVector(NamedTuple):
    """A memory's words as the mirror keeps them: without rarity, which changes as the store does."""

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


def vector_length(
    words: Iterable[str], weights: Iterable[float], rarities: Mapping[str, float]
) -> float:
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
        common = Counter(dict(terms.count_words(counted).most_common(MAX_VECTOR_WORDS)))
        weights = terms.word_weights(common)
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

    def shares(self, vector: Vector, note: MemoryVector) -> Vector:
        """What each word adds to the cosine between a vector and a whole memory."""
        found = {}
        for word in vector.keys() & note.weights.keys():
            weight = int(note.weights[word]) / 10 * self.rarities[word]
            found[word] = vector[word] * weight / note.length
        return found

    def headline_cosine(self, vector: Vector, note: MemoryVector) -> float:
        total = 0.0
        shared = Counter(word for word in note.headline if word in vector)
        for word, weight in terms.word_weights(shared).items():
            total += vector[word] * weight * self.rarities[word]
        if not total:
            return 0.0
        return total / note.headline_length


def cosine(one: Vector, other: Vector) -> float:
    return sum(one[word] * other[word] for word in one.keys() & other.keys())


def word_prefixes(corpus: Corpus, words: Sequence[str]) -> dict[str, str]:
    """For each word, the beginning that its other forms share."""
    stems = corpus.stems(words)
    return {word: _prefix(word, stems.get(word, word)) for word in words}


def _prefix(word: str, stem: str) -> str:
    prefix = word[: max(SAFE_PREFIX_LENGTH, len(word) - ENDING_LENGTH)]
    # A stem is not always a beginning of its word: the stem of "retry" is "retri".
    while len(prefix) > MIN_PREFIX_LENGTH and not stem.startswith(prefix):
        prefix = prefix[:-1]
    return prefix
