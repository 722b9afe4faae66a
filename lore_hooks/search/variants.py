"""Find a word in other guises: inflected, spelled otherwise, or as a part of a compound.

In English these rules would take "plane" for "plan" and "transaction" for "action", so most of
them hold only for the memories in other languages.
"""

from collections.abc import Iterable
from typing import NamedTuple

from lore_hooks.search import languages
from lore_hooks.search.corpus import Corpus

MAX_VARIANTS = 24
# From this length on, two spellings are one word even in English: not "poet" and "pot".
MIN_RESPELLED_LENGTH = 5
MIN_PART_LENGTH = 4
# What is left of a compound without the word has at least so many letters.
MIN_REST_LENGTH = 3
MIN_REST_LENGTH_IN_ENGLISH = 5
# A stem that is shorter than this is inside too many words.
MIN_STEM_PART_LENGTH = 6
# What may stand between the parts of a compound.
_LINKS = ("", "s", "n", "e", "en", "es")


class Variants(NamedTuple):
    # These stand for the word in any memory,
    anywhere: list[str]
    # and these in a memory that is not in English.
    outside_english: list[str]
    # Words that may have it inside by chance: English ones, or "Transport" for "Sport".
    doubtful: list[str]


def find(corpus: Corpus, word: str) -> Variants:
    if any(character.isdigit() for character in word):
        return Variants([], [], [])
    key = languages.key(word)
    others = _closest(word, corpus.spelled(languages.inflected(word)))
    doubtful = _closest(word, _compounds(corpus, key, english=False))
    if len(key) >= MIN_STEM_PART_LENGTH:
        others += doubtful
        doubtful = []
    if not word.isascii():
        return Variants(others, [], doubtful)
    doubtful += _closest(word, _compounds(corpus, key, english=True))
    respelled = []
    if len(key) >= MIN_RESPELLED_LENGTH:
        respelled = _closest(word, [key, *corpus.spelled([key], english=True)])
    return Variants(respelled, others, doubtful)


def parts(corpus: Corpus, word: str) -> list[tuple[str, str]]:
    """The pairs of words, from memories not in English, that this word could be made of."""
    key = languages.key(word)
    found = []
    for at in range(MIN_PART_LENGTH, len(key) - MIN_PART_LENGTH + 1):
        for last in corpus.spelled([key[at:]]):
            heads = {key[:at].removesuffix(link) for link in _LINKS}
            heads = {head for head in heads if len(head) >= MIN_PART_LENGTH}
            found += [(first, last) for first in corpus.spelled(heads)]
    return found[:MAX_VARIANTS]


def _compounds(corpus: Corpus, key: str, *, english: bool) -> list[str]:
    if len(key) < MIN_PART_LENGTH:
        return []
    if english:
        found = corpus.containing(key, english=True)
        return [word for word in found if word.find(key) >= MIN_REST_LENGTH_IN_ENGLISH]
    stems = [stem for stem in languages.stems(key) if len(stem) >= MIN_STEM_PART_LENGTH]
    part = min([key, *sorted(stems)], key=len)
    return [word for word in corpus.containing(part) if _is_part(part, languages.key(word))]


def _is_part(part: str, whole: str) -> bool:
    before = whole.rfind(part)
    if before == 0:
        return len(whole) - len(part) >= MIN_REST_LENGTH
    return before >= MIN_REST_LENGTH


def _closest(word: str, others: Iterable[str]) -> list[str]:
    return sorted(sorted(set(others) - {word}), key=len)[:MAX_VARIANTS]
