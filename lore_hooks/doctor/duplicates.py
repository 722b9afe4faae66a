"""Memories of one store that come in pairs: sync's conflict copies, and near duplicates."""

import heapq
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

from lore_hooks.doctor.finding import Finding
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.sync import merging

# A phrase is three words in a row. Twins share this much of all the phrases in either.
MIN_SHARED = 0.6
# Shorter notes are alike by chance.
MIN_PHRASES = 8
MAX_CHARACTERS = 20_000
# Each note is filed under a few of its phrases, and compared with a few that are filed there too.
SAMPLE_SIZE = 16
MAX_FILED = 8
MAX_COMPARED = 4

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")


def find(memories: Sequence[Memory]) -> Iterator[Finding]:
    """Yield a finding for each conflict copy, and for each other memory with an older twin."""
    by_id = {one.id: one for one in memories}
    stores: dict[str, list[Memory]] = {}
    for one in sorted(memories, key=lambda one: (one.modified, one.id)):
        original = merging.original_of(one.id)
        if original:
            yield _conflict(one, by_id.get(original))
        elif one.memory_type not in (HISTORY, INDEX):
            stores.setdefault(one.id.partition(":")[0], []).append(one)
    for notes in stores.values():
        for one, twin, shared in _twins(notes):
            yield Finding(
                "duplicate",
                "a memory says nearly the same as another",
                "Merge the two, and delete one with `lore forget NAME`.",
                one.file_path,
                f"{shared:.0%} the same as {twin.masked().key}.md",
                needs_action=False,
            )


def _conflict(copy: Memory, original: Memory | None) -> Finding:
    if original:
        detail = f"a conflicting version of {original.masked().key}.md"
        remedy = "Move what still holds into the original, then `lore forget` the copy."
    else:
        detail = "the memory that it was in conflict with is gone"
        remedy = "Rename the copy's file to keep it, or `lore forget` it."
    problem = "a sync kept two versions of a memory that was changed on two machines"
    return Finding("conflict", problem, remedy, copy.file_path, detail)


def _twins(notes: list[Memory]) -> Iterator[tuple[Memory, Memory, float]]:
    phrases = [_phrases(one.content) for one in notes]
    filed: dict[int, list[int]] = {}
    for at, own in enumerate(phrases):
        if len(own) < MIN_PHRASES:
            continue
        votes: Counter[int] = Counter()
        # The smallest hashes are a sample that two like notes draw alike.
        for phrase in heapq.nsmallest(SAMPLE_SIZE, own):
            others = filed.setdefault(phrase, [])
            votes.update(others)
            if len(others) < MAX_FILED:
                others.append(at)
        for other, _ in votes.most_common(MAX_COMPARED):
            both = len(own & phrases[other])
            shared = both / (len(own) + len(phrases[other]) - both)
            if shared >= MIN_SHARED:
                yield notes[at], notes[other], shared
                break


def _phrases(content: str) -> set[int]:
    words = _WORD.findall(content[:MAX_CHARACTERS].casefold())
    # Python's hash of a text differs from run to run, and its hash of numbers does not.
    numbers = list(map(zlib.crc32, map(str.encode, words)))
    return set(map(hash, zip(numbers, numbers[1:], numbers[2:], strict=False)))
