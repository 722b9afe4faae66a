"""Cut out the part of a memory that shows why it matched."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lore_hooks.memories.memory import Memory
from lore_hooks.search import terms

LENGTH = 160
LEAD = 40
MAX_MATCHES_PER_WORD = 8

Span = tuple[int, int]


class Snippet(NamedTuple):
    text: str
    roots: Sequence[str]

    @property
    def highlights(self) -> list[Span]:
        return _highlights(self.text, self.roots)


def roots(words: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(_root, words)))


def snippet(memory: Memory, roots: Sequence[str]) -> Snippet:
    best, text, at = 0, memory.content or memory.description or memory.name, 0
    for field in (memory.content, memory.description or "", memory.name):
        found = _matches(field, roots)
        first = 0
        for last, (position, _) in enumerate(found):
            while position - found[first][0] > LENGTH - LEAD:
                first += 1
            if last - first >= best and len({root for _, root in found[first : last + 1]}) > best:
                best, text, at = best + 1, field, found[first][0]
        if best == len(roots):
            break
    start = text.find(" ", at - LEAD, at) + 1 or at if at > LEAD else 0
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - LEAD // 2, end)) > 0:
        end = space
    shown = "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    return Snippet(shown, roots)


def _root(word: str) -> str:
    """The start that a word's other forms share."""
    root = re.sub(r"(?<=...)(ing|ies|ed|es|e|s|y)$", "", word.replace("cplusplus", "c++"))
    return re.sub(r"(?<=..)([a-z])\1$", r"\1", root)[: len(terms.root(word))]


@cache
def _plain(char: str) -> str:
    return terms.unaccented(char).lower()[:1] or char


def _is_folded(text: str, lowered: str) -> bool:
    """Dashes and arrows are all that most notes have beyond ASCII."""
    return len(lowered) == len(text) and unicodedata.is_normalized("NFD", text)


def _matches(text: str, roots: Sequence[str]) -> list[tuple[int, str]]:
    # Letter for letter, so that positions in the folded text hold in the real one.
    folded = text.lower()
    if not text.isascii() and not _is_folded(text, folded):
        folded = re.sub(r"[^\0-\x7f]", lambda match: _plain(match[0]), text).lower()
    found = []
    for root in roots:
        at = folded.find(root)
        for _ in range(MAX_MATCHES_PER_WORD):
            if at == -1:
                break
            inside_word = at and folded[at - 1].isalnum() and folded[at - 1].isascii()
            if not inside_word or text[at].isupper() or terms.is_unspaced(root):
                found.append((at, root))
            at = folded.find(root, at + 1)
    return sorted(found)


def _highlights(text: str, roots: Sequence[str]) -> list[Span]:
    spans: list[Span] = []
    for start, root in _matches(text, roots):
        end = start + len(root)
        while end < len(text) and text[end].islower() and not terms.is_unspaced(root):
            end += 1
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans
