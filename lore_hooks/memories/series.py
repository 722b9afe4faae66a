"""Find runs of memories whose file names start alike and go on with a number, a date or an id."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lore_hooks.memories.memory import CORRECTION, Memory

MIN_MEMBERS = 4
# `api-v2-login`, `api-v2-logout` and so on share a topic: their number does not count anything.
_MIN_DIFFERENT_NUMBERS = 3
_MAX_WORDS_AFTER = 6
# These start the names of unrelated memories, so they cannot be all that a series shares.
_TYPE_WORDS = {"user", "feedback", "project", "reference"}

_WORD = re.compile(r"[^\W_]+")
# A hash or a part of a UUID, a time as in `04T10`, or a number as in `12`, `12b` and `pr531`.
_NUMBER = re.compile(
    r"(?=[a-f]*\d)[\da-f]{7,}|\d+t\d+z?|(?P<label>[^\W\d]*)\d+[^\W\d]?", re.IGNORECASE
)
_DATE = re.compile(r"\d{4}([-_.]?)\d\d\1\d\d")


class Series(NamedTuple):
    """Memories of one store, newest first, and a glob such as `review-round-*` for their keys.

    The glob is for display. It may match other memories too, and it is not masked.
    """

    pattern: str
    memories: list[Memory]


def find(memories: Sequence[Memory]) -> list[Series]:
    """Return the series among these memories. A memory belongs to at most one.

    Numbered corrections are no series, because the newest does not replace the others.
    """
    candidates: dict[tuple[str, str], list[tuple[str, Memory]]] = {}
    for memory in memories:
        if memory.likely_type == CORRECTION:
            continue
        store = memory.id.partition(":")[0]
        for pattern, number in _patterns(memory):
            candidates.setdefault((store, pattern), []).append((number, memory))
    found = []
    taken: set[str] = set()
    # Largest first, so that `sprint-3-day-*` does not split `sprint-*`.
    for (_, pattern), group in sorted(candidates.items(), key=lambda item: -len(item[1])):
        free = [(number, memory) for number, memory in group if memory.id not in taken]
        if len(free) < MIN_MEMBERS or len({number for number, _ in free}) < _MIN_DIFFERENT_NUMBERS:
            continue
        members = sorted((memory for _, memory in free), key=_recency, reverse=True)
        taken.update(memory.id for memory in members)
        found.append(Series(pattern, members))
    return found


def _patterns(memory: Memory) -> Iterator[tuple[str, str]]:
    """Yield each pattern that the memory could belong to, with the number that `*` stands for."""
    key = memory.key
    stem_start = len(key) - len(memory.stem)
    words = list(_WORD.finditer(key, stem_start))
    numbers = [_NUMBER.fullmatch(word[0]) for word in words]
    words_after = numbers.count(None)
    for is_number, run in groupby(range(len(words)), key=lambda at: bool(numbers[at])):
        positions = list(run)
        if not is_number:
            words_after -= len(positions)
            continue
        if words_after > _MAX_WORDS_AFTER:
            continue
        start, end = words[positions[0]].start(), words[positions[-1]].end()
        first = numbers[positions[0]]
        label = (first and first["label"]) or ""
        shared = [word for word in _WORD.findall(key[:start]) if word.lower() not in _TYPE_WORDS]
        if len(shared) > 1:
            yield f"{key[:start]}*", key[start:end]
        elif shared or label:
            # `issue-11-login` and `issue-12-billing` are different pieces of work, so the words
            # after a number stay in the pattern. After a date, they only name that day's subject.
            after = [] if _DATE.match(key, start) else _WORD.findall(key, end)
            ending = "".join(f"{word}*" for word in after if word.isalpha())
            # `findings_wave*` says more than `findings_*`, which may be a topic.
            yield f"{key[:start]}{label}*{ending}", key[start:end]
        elif _DATE.fullmatch(memory.stem):
            yield key[:start] + re.sub(r"\d", "?", memory.stem), memory.stem


def _recency(memory: Memory) -> tuple[int, list[int]]:
    # A checkout writes all files at about the same time, and then the numbers give the order.
    numbers = [int(digits) for digits in re.findall(r"\d{1,18}", memory.stem)]
    return int(memory.modified), numbers
