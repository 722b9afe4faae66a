"""Turn what someone typed into the things to look for. None of it is ever FTS syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from lore_hooks.search import terms
from lore_hooks.search.stopwords import STOP_WORDS, UNSPACED_STOP_WORDS

MAX_LENGTH = 2000
MAX_WORDS = 40

Phrase = tuple[str, ...]


class Query(NamedTuple):
    words: list[str]
    # Identifiers and paths, and neighbouring words: better found together, in either spelling.
    compounds: list[Phrase]
    pairs: list[Phrase]
    # Quoted, so a result must hold them.
    required: list[Phrase]


def parse(text: str) -> Query:
    text = re.sub("[“”„]", '"', text[:MAX_LENGTH])
    quoted = (tuple(terms.words(phrase)[0]) for phrase in re.findall(r'"([^"]*)"', text))
    required = [phrase for phrase in quoted if phrase]
    subject = text if text.isascii() else re.sub(UNSPACED_STOP_WORDS, " ", text)
    ordered = terms.words(subject)[0] or terms.words(text)[0]
    words = [word for word in ordered if word not in STOP_WORDS] or ordered
    words = list(dict.fromkeys(words))[:MAX_WORDS]
    compounds = []
    for token in text.split():
        parts = tuple(terms.words(token)[0])
        if len(parts) > 1 and not any(map(terms.is_unspaced, parts)) and set(parts) & set(words):
            compounds.append(parts)
    neighbours = dict.fromkeys(pairwise(ordered))
    pairs: list[Phrase] = [pair for pair in neighbours if set(pair) <= set(words)]
    return Query(words, list(dict.fromkeys(compounds))[:MAX_WORDS], pairs, required)


def one_edit_away(word: str) -> set[str]:
    """Every word with one letter dropped, added, changed or swapped with its neighbour."""
    # The letters of the word's own alphabet lie together in Unicode.
    block = ord(max(word)) & ~0x7F
    letters = [letter for letter in map(chr, range(block, block + 0x80)) if letter.islower()]
    edits = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        edits.add(head + tail[1:2] + tail[:1] + tail[2:])
        edits |= {head + letter + tail for letter in letters}
        # A short word with another letter is usually another word: jest is not test.
        if len(word) >= (5 if at else 6):
            edits |= {head + letter + tail[1:] for letter in ["", *letters]}
    return edits - {word}
