"""Cut out the part of a memory that shows why it matched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from lore_hooks.memory import Memory
from lore_hooks.mirror import terms

LENGTH = 160
LEAD = 40
MAX_MATCHES_PER_WORD = 20

Span = tuple[int, int]


@dataclass(frozen=True)
class Snippet:
    text: str
    highlights: list[Span]


def snippet(memory: Memory, words: Sequence[str]) -> Snippet:
    roots = list(dict.fromkeys(map(_root, words)))
    best, text, at = 0, memory.content or memory.description or memory.name, 0
    for field in (memory.content, memory.description or "", memory.name):
        found = _matches(field, roots)
        for first, (start, _) in enumerate(found):
            near = found[first : first + 2 * len(roots)]
            distinct = len({root for other, root in near if other < start + LENGTH - LEAD})
            if distinct > best:
                best, text, at = distinct, field, start
    start = text.find(" ", at - LEAD, at) + 1 or at if at > LEAD else 0
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - LEAD // 2, end)) > 0:
        end = space
    shown = "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    return Snippet(shown, _highlights(shown, roots))


def _root(word: str) -> str:
    """The start that a word's other forms share."""
    root = re.sub(r"(?<=...)(ing|ies|ed|es|e|s|y)$", "", word.replace("cplusplus", "c++"))
    return re.sub(r"(?<=..)([a-z])\1$", r"\1", root)[: len(terms.root(word))]


@cache
def _plain(char: str) -> str:
    return terms.unaccented(char).lower()[:1] or char


def _matches(text: str, roots: Sequence[str]) -> list[tuple[int, str]]:
    # Letter for letter, so that positions in the folded text hold in the real one.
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
