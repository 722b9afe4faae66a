"""Parse a typed query into words and phrases. None of it is ever treated as FTS syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from lore_hooks.search import terms
from lore_hooks.search.terms import STOP_WORDS, UNSPACED_STOP_WORDS

MAX_LENGTH = 2000
MAX_WORDS = 40
# Changing or dropping a letter of a short word usually gives another word, not a correction:
# "jest" is not a typo for "test". That is most true of the first letter.
MIN_LENGTH_TO_CHANGE_LETTER = 5
MIN_LENGTH_TO_CHANGE_FIRST_LETTER = 6
_UNICODE_BLOCK_SIZE = 128

Phrase = tuple[str, ...]


class Query(NamedTuple):
    words: list[str]
    # The parts of each identifier or path. A memory scores more if it has them together.
    compounds: list[Phrase]
    # Words that were typed next to each other. These also score more together.
    pairs: list[Phrase]
    # The quoted phrases, which every result must contain.
    required: list[Phrase]


def parse(text: str) -> Query:
    """Return the words and phrases to search for, within `MAX_LENGTH` and `MAX_WORDS`."""
    text = re.sub("[“”„]", '"', text[:MAX_LENGTH])
    # Stop words are left out, unless the query has no other words.
    prose = terms.remove_emoji(text)
    ordered = _words(_without_unspaced_stop_words(prose)) or _words(prose)
    words = [word for word in ordered if word not in STOP_WORDS] + terms.find_emoji(text)
    words = list(dict.fromkeys(words or ordered))[:MAX_WORDS]
    return Query(words, _compounds(text, set(words)), _pairs(ordered, set(words)), _quoted(text))


def one_edit_away(word: str) -> set[str]:
    """Return every word with one letter dropped, added, changed or swapped with its neighbour."""
    letters = _alphabet_of(word)
    edits = set()
    for at in range(len(word) + 1):
        head = word[:at]
        tail = word[at:]
        swapped = head + tail[1:2] + tail[:1] + tail[2:]
        edits.add(swapped)
        edits.update([head + letter + tail for letter in letters])
        if _may_change_letter(word, at):
            rest = tail[1:]
            edits.add(head + rest)
            edits.update([head + letter + rest for letter in letters])
    edits.discard(word)
    return edits


def _words(text: str) -> Phrase:
    ordered, _ = terms.words(text)
    return tuple(ordered)


def _without_unspaced_stop_words(text: str) -> str:
    return text if text.isascii() else re.sub(UNSPACED_STOP_WORDS, " ", text)


def _compounds(text: str, wanted: set[str]) -> list[Phrase]:
    compounds = []
    for token in text.split():
        parts = _words(token)
        if len(parts) < 2 or any(terms.is_unspaced(part) for part in parts):
            continue
        if wanted.intersection(parts) and parts not in compounds:
            compounds.append(parts)
    return compounds[:MAX_WORDS]


def _pairs(ordered: Phrase, wanted: set[str]) -> list[Phrase]:
    neighbours = dict.fromkeys(pairwise(ordered))
    return [pair for pair in neighbours if wanted.issuperset(pair)]


def _quoted(text: str) -> list[Phrase]:
    phrases = []
    for quotation in re.findall(r'"([^"]*)"', text):
        phrase = _words(quotation)
        if phrase:
            phrases.append(phrase)
        phrases += [(symbol,) for symbol in terms.find_emoji(quotation)]
    return phrases


def _may_change_letter(word: str, at: int) -> bool:
    if at == 0:
        return len(word) >= MIN_LENGTH_TO_CHANGE_FIRST_LETTER
    return len(word) >= MIN_LENGTH_TO_CHANGE_LETTER


def _alphabet_of(word: str) -> list[str]:
    """Return the lower-case letters in the word's block of Unicode, which hold its alphabet."""
    code = ord(max(word))
    first = code - code % _UNICODE_BLOCK_SIZE
    characters = map(chr, range(first, first + _UNICODE_BLOCK_SIZE))
    return [character for character in characters if character.islower()]
