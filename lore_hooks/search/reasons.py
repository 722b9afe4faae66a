"""Say why a memory came up, in words that a person can check against it and the change."""

from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.search import terms
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus, MemoryVector
from lore_hooks.search.signals import NO_MATCH, Comparison, WordMatch

MAX_REASON_WORDS = 3
# An identifier is rare if at most this many memories, or a tenth of them, contain it.
RARE_FREQUENCY = 2
# Shared identifiers make a better reason than a mention that is weaker than this.
STRONG_MENTION = 0.5


class Reason(NamedTuple):
    """Why a memory came up."""

    text: str
    # The path or the words that it names.
    evidence: str


def best_reason(comparison: Comparison, rowid: int, corpus: Corpus) -> Reason:
    """Return the most concrete of the things that tie the memory to the change."""
    match = comparison.cue_matches.get(rowid, NO_MATCH)
    if match.words:
        return cue_word_reason(match.words, comparison.change)
    mention = comparison.mentions.get(rowid)
    memory = corpus.memory_vector(rowid)
    identifiers = _rare_identifiers(comparison, memory, corpus.size)
    if mention and (mention.strength >= STRONG_MENTION or not identifiers):
        return Reason(f"mentions {mention.spelling}", mention.spelling)
    if match.path:
        return Reason(f"applies to {match.path}", match.path)
    if identifiers:
        place = "the command does" if comparison.change.is_command else "the changed lines do"
        return Reason(f"names {', '.join(identifiers)}, as {place}", identifiers[0])
    return _shared_words_reason(comparison, rowid, memory)


def cue_word_reason(matches: Sequence[WordMatch], change: Change) -> Reason:
    """Return the reason that names the most telling of the cue words in a change."""
    best = max(matches, key=lambda one: (one.is_in_its_file, one.is_added, len(one.word)))
    return Reason(f"{_verb(best, change)} {best.word}, which it warns about", best.word)


def _verb(match: WordMatch, change: Change) -> str:
    """Return what the change does with a cue word."""
    if change.is_command:
        return "runs"
    if not match.is_added:
        return "removes"
    return "changes" if match.is_removed else "adds"


def _rare_identifiers(comparison: Comparison, memory: MemoryVector, size: int) -> list[str]:
    """Return the rarest identifiers that are in both the changed lines and the memory."""
    frequencies = comparison.vocabulary.frequencies
    spellings = terms.identifiers(comparison.line_chunks)
    shared = spellings.keys() & memory.weights.keys() & frequencies.keys()
    rare = [word for word in shared if frequencies[word] <= max(RARE_FREQUENCY, size / 10)]
    rare.sort(key=lambda word: (frequencies[word], word))
    return [spellings[word] for word in rare[:MAX_REASON_WORDS]]


def _shared_words_reason(comparison: Comparison, rowid: int, memory: MemoryVector) -> Reason:
    """Return a reason that names the words which add most to the similarity."""
    shares = comparison.vocabulary.shares(comparison.whole, memory)
    about_shares = comparison.vocabulary.shares(comparison.about, memory)
    if sum(about_shares.values()) > sum(shares.values()):
        shares = about_shares
        place = "the change's description does"
    elif comparison.change.is_command:
        place = "the command does"
    elif comparison.line_chunks and not shares.keys() <= comparison.paths.keys():
        place = "the change does"
    else:
        place = "the changed paths do"
    best = sorted(shares, key=lambda word: (-shares[word], word))[:MAX_REASON_WORDS]
    if not best:
        task = "; ".join(comparison.cues[rowid].tasks)
        return Reason(f"is for requests like this one: {task}", "")
    words = ", ".join(best)
    return Reason(f"names {words}, as {place}", words)
