"""Cut out the part of a memory that shows why it matched."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lore_hooks.memories.memory import Memory
from lore_hooks.search import terms

LENGTH = 160
# How many characters may be shown before the first match.
LEAD = 40
# How many characters may be given up to end a snippet between two words.
MAX_TRIM = 20
MAX_MATCHES_PER_WORD = 8
# The prefix of "cplusplus", which is how `terms` spells C++.
_C_PLUS_PLUS = "cplusp"


class Span(NamedTuple):
    start: int
    end: int


class Snippet(NamedTuple):
    """One line from a memory, and the words to highlight in it."""

    text: str
    # The beginnings of the words to highlight.
    prefixes: Sequence[str]

    @property
    def highlights(self) -> list[Span]:
        return _highlights(self.text, self.prefixes)


# A match's start, its prefix and its end. A plain tuple is quicker to make.
_Match = tuple[int, str, int]


def snippet(memory: Memory, prefixes: Sequence[str]) -> Snippet:
    """Return the passage with the most of these prefixes, or else the start of the memory."""
    text = memory.content or memory.description or memory.name
    position = 0
    most = 0
    for field in (memory.content, memory.description or "", memory.name):
        matches = _matches(field, prefixes)
        if len(matches) <= most:
            continue
        count, start = _best_passage(matches)
        if count > most:
            text = field
            position = start
            most = count
        if most == len(prefixes):
            break
    return Snippet(_cut(text, position), prefixes)


def _best_passage(matches: list[_Match]) -> tuple[int, int]:
    """Return the most distinct prefixes that fit in one snippet, and where the first one is."""
    positions = [position for position, _, _ in matches]
    prefixes = [prefix for _, prefix, _ in matches]
    possible = len(set(prefixes))
    most = 0
    start = 0
    first = 0
    for last, position in enumerate(positions):
        while position - positions[first] > LENGTH - LEAD:
            first += 1
        if last - first < most:
            continue  # There are too few matches here to do better.
        count = len(set(prefixes[first : last + 1]))
        if count > most:
            most = count
            start = positions[first]
        if most == possible:
            break
    return most, start


def _cut(text: str, position: int) -> str:
    """Return one line that begins shortly before `position`, cut at spaces where possible."""
    start = 0
    if position > LEAD:
        start = position
        space = text.find(" ", position - LEAD, position)
        if space != -1:
            start = space + 1
    end = start + LENGTH
    if end < len(text):
        space = text.rfind(" ", end - MAX_TRIM, end)
        if space != -1:
            end = space

    shown = " ".join(text[start:end].split())
    if start > 0:
        shown = f"…{shown}"
    if end < len(text):
        shown = f"{shown}…"
    return shown


def _fold(text: str) -> tuple[str, Sequence[int]]:
    """Return the text as it is indexed, and a map from its positions to the original's."""
    same_positions = range(len(text) + 1)
    if text.isascii():
        return text.lower(), same_positions
    characters = set(text)
    # Most memories have only a dash or an arrow beyond ASCII, and `translate` is slow.
    if all(map(_needs_no_table, characters)):
        return text.lower(), same_positions
    table = {ord(character): _fold_character(character) for character in characters}
    folded = text.translate(table)
    if all(len(piece) == 1 for piece in table.values()):
        return folded, same_positions
    positions = [at for at, character in enumerate(text) for _ in table[ord(character)]]
    return folded, [*positions, len(text)]


def _needs_no_table(character: str) -> bool:
    """Return whether `str.lower` is enough to fold the character."""
    return character.isascii() or character == character.lower() == _fold_character(character)


@cache
def _fold_character(character: str) -> str:
    # A symbol such as "…" or "™" stays as it is.
    if unicodedata.category(character)[0] not in "LM" or terms.find_emoji(character):
        return character
    return terms.unaccented(character).casefold()


def _matches(text: str, prefixes: Sequence[str]) -> list[_Match]:
    """Return where words begin with these prefixes, in order. A capital also begins a word."""
    folded, positions = _fold(text)
    found = []
    for prefix in prefixes:
        if prefix == _C_PLUS_PLUS:
            prefix = "c++"
        at = folded.find(prefix)
        tries = 0
        while at != -1 and tries < MAX_MATCHES_PER_WORD:
            tries += 1
            start = positions[at]
            inside_word = at > 0 and folded[at - 1].isalnum() and folded[at - 1].isascii()
            if not inside_word or text[start].isupper() or _stands_alone(prefix):
                found.append((start, prefix, positions[at + len(prefix)]))
            at = folded.find(prefix, at + 1)
    return sorted(found)


def _stands_alone(prefix: str) -> bool:
    """Return whether the prefix is a word whatever letters are next to it, as an emoji is."""
    return terms.is_unspaced(prefix) or bool(terms.find_emoji(prefix))


def _highlights(text: str, prefixes: Sequence[str]) -> list[Span]:
    """Return the spans of the whole words that match, joining spans that touch."""
    spans: list[Span] = []
    for start, prefix, end in _matches(text, prefixes):
        while end < len(text) and text[end] in terms.EMOJI_MODIFIERS:
            end += 1
        if not _stands_alone(prefix):
            while end < len(text) and text[end].islower():
                end += 1
        if spans and start <= spans[-1].end:
            previous = spans.pop()
            spans.append(Span(previous.start, max(previous.end, end)))
        else:
            spans.append(Span(start, end))
    return spans
