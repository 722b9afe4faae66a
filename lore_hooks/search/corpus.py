"""Define `Corpus`, the ranker's view of a project's memories, and the word statistics built on it.

The mirror implements `Corpus`. Texts are compared as TF-IDF vectors of words, in which a rare word
counts for more than a common one.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from lore_hooks.search import terms

MAX_VECTOR_WORDS = 1500
# These are in most paths of a repository, however few of its memories have them.
_PATH_FILLERS = ("src", "lib", "py", "js", "ts")

# The tokenizer of the FTS5 index.
TOKENIZER = "porter ascii"
# How many letters of a long word are treated as its ending, whatever its language.
ENDING_LENGTH = 3
# Unrelated words often share a shorter prefix than this, unless the stemmer chose it.
SAFE_PREFIX_LENGTH = 5
MIN_PREFIX_LENGTH = 3

# The weight of each word, already multiplied by its rarity.
Vector = dict[str, float]


class MemoryVector(NamedTuple):
    """A memory's word weights as the mirror stores them.

    They leave out rarity, because that changes whenever the store does.
    """

    # The weights are in tenths, and are left as text because only a few are ever used.
    weights: dict[str, str]
    # The words of its name and description, with their repeats.
    headline: list[str]
    # The lengths of the whole vector and of the headline's, with rarity included.
    length: float
    headline_length: float


class Corpus(Protocol):
    """The memories of one project, each identified by its rowid."""

    size: int

    def select(self, kind: str | None, source: str | None = None) -> set[int]:
        """Return the memories of one type and one source. None matches any."""

    def superseded(self) -> set[int]:
        """Return the memories that call themselves superseded."""

    def sections(self) -> set[int]:
        """Return the memories that are sections of an index."""

    def openings(self, rowids: Collection[int], length: int) -> dict[int, str]:
        """Return the description of each of these memories, and the start of its body."""

    def frequencies(self, words: Collection[str]) -> dict[str, int]:
        """Return how many memories contain each word, leaving out words that none contains."""

    def beginning_with(self, prefix: str) -> dict[str, int]:
        """Return the words that begin with `prefix`, and how many memories contain each."""

    def spelled(self, keys: Collection[str], *, english: bool = False) -> list[str]:
        """Return the words of non-English memories whose `spelling_key` is among `keys`.

        With `english`, look in the English memories instead. Only their long words, and those with
        "ae", "oe" or "ue", are indexed for this.
        """

    def containing(self, part: str, *, english: bool = False) -> list[str]:
        """Return the words whose `spelling_key` contains `part`. See `spelled` for `english`."""

    def not_english(self) -> set[int]:
        """Return the memories that do not seem to be written in English."""

    def stems(self, words: Sequence[str]) -> dict[str, str]:
        """Return the stem that the full-text index reduces each of these words to."""

    def bm25(
        self, phrase: str, field_weights: tuple[int, int, int], *, prefix: bool = False
    ) -> list[tuple[int, float]]:
        """Return the rowid and FTS5 score of each matching memory. A lower score is better."""

    def with_exact_phrase(self, phrase: str) -> set[int]:
        """Return the memories that contain these words in a row, spelled exactly like this."""

    def holders(self, word: str) -> list[int]:
        """Return the memories that contain this word, spelled exactly like this."""

    def memory_vector(self, rowid: int) -> MemoryVector:
        """Return a memory's words and their weights."""

    def listed_paths(self) -> list[tuple[int, str]]:
        """Return the rowid and glob of each entry under `paths` in a memory's frontmatter."""

    def mentions_of(self, file_name: str) -> list[tuple[int, str]]:
        """Return the rowid and path of each mention of a path that ends in this name."""

    def mentions_below(self, folder: str) -> list[tuple[int, str]]:
        """Return the rowid and path of each mention of a path inside this folder."""


class Vocabulary:
    """Builds and compares vectors, looking up each word's rarity in the corpus only once."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.rarities: dict[str, float] = {}
        # How many memories contain each word. Words that none contains are left out.
        self.frequencies: dict[str, int] = {}

    def vector(self, counted: Counter[str], padding: float) -> Vector:
        """Return a vector of at most length 1, made from a count of chunks.

        `padding` is added to the length before normalising. Without it, a text of two words would
        resemble anything that contains one of them. Words that no memory contains count towards the
        length too, because they are what the text is about.
        """
        common = Counter(dict(terms.count_words(counted).most_common(MAX_VECTOR_WORDS)))
        for word in _PATH_FILLERS:
            del common[word]
        weights = terms.word_weights(common)
        unknown = weights.keys() - self.rarities.keys()
        if unknown:
            self.frequencies |= self._corpus.frequencies(unknown)
        for word in unknown:
            self.rarities[word] = rarity(self._corpus.size, self.frequencies.get(word, 1))
        weighted = {word: weight * self.rarities[word] for word, weight in weights.items()}
        norm = math.hypot(padding, *weighted.values())
        return {word: weight / norm for word, weight in weighted.items()}

    def text_vector(self, text: str, padding: float) -> Vector:
        """Return the vector of a text. See `vector` for `padding`."""
        return self.vector(Counter(terms.chunks(text)), padding)

    def shares(self, vector: Vector, memory: MemoryVector) -> Vector:
        """Return what each word adds to the cosine between a vector and a whole memory."""
        found = {}
        for word in vector.keys() & memory.weights.keys():
            weight = int(memory.weights[word]) / 10 * self.rarities[word]
            found[word] = vector[word] * weight / memory.length
        return found

    def headline_cosine(self, vector: Vector, memory: MemoryVector) -> float:
        """Return the cosine between a vector and a memory's name and description."""
        total = 0.0
        shared = Counter(word for word in memory.headline if word in vector)
        for word, weight in terms.word_weights(shared).items():
            total += vector[word] * weight * self.rarities[word]
        return total / memory.headline_length if total else 0.0


def rarity(size: int, frequency: int) -> float:
    """Return 1 for a word that is in one of `size` memories, and nearly 0 for one in all."""
    return math.log((size + 1) / frequency) / math.log(size + 1)


def vector_length(
    words: Iterable[str], weights: Iterable[float], rarities: Mapping[str, float]
) -> float:
    """Return the length of a vector once each weight is multiplied by its word's rarity.

    A word that is missing from `rarities` counts as one that a single memory contains.
    """
    pairs = zip(words, weights, strict=True)
    return math.hypot(*[weight * rarities.get(word, 1.0) for word, weight in pairs])


def cosine(one: Vector, other: Vector) -> float:
    """Return the dot product of two vectors, which are already normalised."""
    return sum(one[word] * other[word] for word in one.keys() & other.keys())


def word_prefixes(corpus: Corpus, words: Sequence[str]) -> dict[str, str]:
    """Return, for each word, the prefix that its other forms share: "pin" for "pinned".

    Only SQLite's Porter stemmer knows English endings. The prefix is the part of the word that the
    stemmer keeps, and never includes the last few letters of a long word, where other languages
    have their endings. A search treats words with the same prefix as related, and a snippet
    highlights them.
    """
    stems = corpus.stems(words)
    return {word: _prefix(word, stems.get(word, word)) for word in words}


def _prefix(word: str, stem: str) -> str:
    prefix = word[: max(SAFE_PREFIX_LENGTH, len(word) - ENDING_LENGTH)]
    # A stem is not always a beginning of its word: the stem of "retry" is "retri".
    while len(prefix) > MIN_PREFIX_LENGTH and not stem.startswith(prefix):
        prefix = prefix[:-1]
    return prefix
