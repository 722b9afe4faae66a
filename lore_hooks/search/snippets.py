"""Cut out the part of a memory that shows why it matched."""

import re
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
    text: str
    # The beginnings of the words to highlight.
    prefixes: Sequence[str]

    @property
    def highlights(self) -> list[Span]:
        return _highlights(self.text, self.prefixes)


# A position in a text, and the prefix that is there. A plain tuple is much quicker to make.
_Match = tuple[int, str]


def snippet(memory: Memory, prefixes: Sequence[str]) -> Snippet:
    """The passage with the most of these prefixes, or else the beginning of the memory."""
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
    """The most different prefixes that fit in one snippet, and where the first of them is."""
    positions = [position for position, _ in matches]
    prefixes = [prefix for _, prefix in matches]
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
    """One line of text that begins shortly before `position`, cut at spaces where possible."""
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


def _fold(text: str) -> str:
    """The text in lower case and without accents, with every character in its old position."""
    lowered = text.lower()
    if text.isascii():
        return lowered
    # Beyond ASCII, most memories have only dashes and arrows, which have no accents to remove.
    if len(lowered) == len(text) and unicodedata.is_normalized("NFD", text):
        return lowered
    return re.sub(r"[^\0-\x7f]", lambda match: _fold_character(match[0]), text).lower()


@cache
def _fold_character(character: str) -> str:
    return terms.unaccented(character).lower()[:1] or character


def _matches(text: str, prefixes: Sequence[str]) -> list[_Match]:
    """Where words begin with these prefixes, in order. A capital letter also begins a word."""
    folded = _fold(text)
    found = []
    for prefix in prefixes:
        if prefix == _C_PLUS_PLUS:
            prefix = "c++"
        at = folded.find(prefix)
        tries = 0
        while at != -1 and tries < MAX_MATCHES_PER_WORD:
            tries += 1
            inside_word = at > 0 and folded[at - 1].isalnum() and folded[at - 1].isascii()
            if not inside_word or text[at].isupper() or terms.is_unspaced(prefix):
                found.append((at, prefix))
            at = folded.find(prefix, at + 1)
    return sorted(found)


def _highlights(text: str, prefixes: Sequence[str]) -> list[Span]:
    """The whole words that match. Spans that touch are joined."""
    spans: list[Span] = []
    for start, prefix in _matches(text, prefixes):
        end = start + len(prefix)
        if not terms.is_unspaced(prefix):
            while end < len(text) and text[end].islower():
                end += 1
        if spans and start <= spans[-1].end:
            previous = spans.pop()
            spans.append(Span(previous.start, max(previous.end, end)))
        else:
            spans.append(Span(start, end))
    return spans
