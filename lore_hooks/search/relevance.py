"""Rank memories against a change, and say why each one came up.

No signal is enough alone, so a linear model weighs them and adds them up. `benchmarks/fitting.py`
finds its weights and thresholds, and `make quality` prints them.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from lore_hooks.memories.memory import HISTORY
from lore_hooks.search import globs, terms
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus, MemoryVector
from lore_hooks.search.signals import (
    NO_MATCH,
    Comparison,
    Signals,
    WordMatch,
    cue_words_in,
    strongest_mentions,
)
from lore_hooks.state.cues import Cues
from lore_hooks.util import text

MAX_REASON_WORDS = 3
# An identifier is rare if at most this many memories, or a tenth of them, contain it.
RARE_FREQUENCY = 2
# Shared identifiers make a better reason than a mention that is weaker than this.
STRONG_MENTION = 0.5


class Reason(NamedTuple):
    """Why a memory came up, in words that a person can check against it and the change."""

    text: str
    # The path or the words that it names.
    evidence: str


class Model(NamedTuple):
    """A linear model that scores a memory's signals."""

    weights: Signals
    # What the weighted signals must add up to.
    threshold: float

    def score(self, signals: Signals) -> float:
        """Return the weighted sum minus the threshold. A memory is shown from zero upwards."""
        pairs = zip(self.weights, signals, strict=True)
        return sum(weight * signal for weight, signal in pairs) - self.threshold


# Memories with and without cues have separate models, so that they compete fairly.
WITHOUT_CUES = Model(
    Signals(
        text=24.9,
        headline=7.9,
        paths_headline=5.3,
        mention=3.2,
        about_length=-2.05,
        about_text=13.5,
        about_headline=11.3,
    ),
    threshold=4.25,
)
WITH_CUES = Model(
    Signals(
        text=9.4,
        headline=2.9,
        paths_headline=9.4,
        mention=2.4,
        about_length=-1.25,
        about_text=7.5,
        about_headline=3.8,
        cue_path=4.6,
        cue_words=3.7,
        cue_words_in_file=0.7,
        cue_tasks=23.0,
        not_specific=-0.6,
    ),
    threshold=5.85,
)


class Ranked(NamedTuple):
    """A memory to show, with its score and the reason for it."""

    rowid: int
    score: float
    reason: Reason
    # Whether the memory's own `paths` match, which brings it up whatever its score.
    is_pinned: bool
    signals: Signals
    model: Model

    @property
    def score_without_purpose(self) -> float:
        """Return the score as if the change had no description or prompt."""
        alone = self.signals._replace(about_length=0, about_text=0, about_headline=0, cue_tasks=0)
        return self.model.score(alone)


def rank(
    corpus: Corpus,
    change: Change,
    cues: Mapping[int, Cues],
    muted: Collection[int],
    max_candidates: int | None = None,
) -> list[Ranked]:
    """Return the memories to show: first those whose `paths` match, then the rest by score.

    The superseded ones come last.
    """
    excluded = never_shown(corpus).union(muted)
    comparison = Comparison(corpus, change, cues)
    pinned = _pinned(corpus, change)
    asked_for = _asked_for(change, cues)
    naming = strongest_mentions(corpus, change.named, folders=True)
    required = (pinned.keys() | asked_for.keys() | naming.keys()) - excluded
    ranked = []
    for rowid in required.union(comparison.candidates(excluded, max_candidates)):
        model = WITH_CUES if rowid in cues else WITHOUT_CUES
        signals = comparison.measure(rowid)
        score = model.score(signals)
        if score < 0 and rowid not in required:
            continue
        reason = pinned.get(rowid)
        if not reason and rowid not in naming and rowid not in comparison.cue_matches:
            reason = asked_for.get(rowid)
        if not reason:
            reason = _best_reason(comparison, rowid, corpus.memory_vector(rowid), corpus.size)
        ranked.append(Ranked(rowid, score, reason, rowid in pinned, signals, model))
    ranked.sort(key=lambda one: (not one.is_pinned, -one.score, one.rowid))
    superseded = corpus.superseded()
    return sorted(ranked, key=lambda one: one.rowid in superseded)


def never_shown(corpus: Corpus) -> set[int]:
    """Return the session summaries, which are never reminders."""
    return corpus.select(HISTORY)


def requested_word_reason(word: str) -> Reason:
    """Return the reason for a memory whose cue word is in the user's request."""
    return Reason(f"the request names {word}, which it warns about", word)


def _pinned(corpus: Corpus, change: Change) -> dict[int, Reason]:
    """Return a reason for each memory whose own `paths` match the change."""
    paths = [*change.paths, *change.further_paths]
    found: dict[int, Reason] = {}
    for rowid, glob in corpus.listed_paths():
        matching = globs.matching(glob, paths)
        if matching:
            found.setdefault(rowid, _listed_path_reason(glob, text.encodable(matching[0])))
        elif any(globs.is_inside(glob, folder) for folder in change.named):
            found.setdefault(rowid, _listed_path_reason(glob, glob))
    return found


def _asked_for(change: Change, cues: Mapping[int, Cues]) -> dict[int, Reason]:
    """Return a reason for each memory whose cues match what was explicitly asked about.

    That is a named path, a word of a command, or a word of a request that has no change.
    """
    found = {}
    if change.is_command:
        for rowid, word in cue_words_in(change.lines, cues).items():
            found[rowid] = Reason(f"runs {word}, which it warns about", word)
    elif not change.paths and not change.edits:
        for rowid, word in cue_words_in(change.about, cues).items():
            found[rowid] = requested_word_reason(word)
    for path in change.named:
        for rowid, one in cues.items():
            for glob in one.paths:
                if globs.matching(glob, [path]) or globs.is_inside(glob, path):
                    found.setdefault(rowid, Reason(f"applies to {glob}", glob))
    return found


def _listed_path_reason(glob: str, path: str) -> Reason:
    if glob == path:
        return Reason(f"lists {path} in its paths", path)
    return Reason(f"lists {glob} in its paths, which matches {path}", path)


def _best_reason(comparison: Comparison, rowid: int, memory: MemoryVector, size: int) -> Reason:
    """Return the most concrete of the things that tie the memory to the change."""
    match = comparison.cue_matches.get(rowid, NO_MATCH)
    if match.words:
        best = max(match.words, key=lambda one: (one.is_in_its_file, one.is_added, len(one.word)))
        return Reason(
            f"{_verb(best, comparison.change)} {best.word}, which it warns about", best.word
        )
    mention = comparison.mentions.get(rowid)
    identifiers = _rare_identifiers(comparison, memory, size)
    if mention and (mention.strength >= STRONG_MENTION or not identifiers):
        return Reason(f"mentions {mention.spelling}", mention.spelling)
    if match.path:
        return Reason(f"applies to {match.path}", match.path)
    if identifiers:
        place = "the command does" if comparison.change.is_command else "the changed lines do"
        return Reason(f"names {', '.join(identifiers)}, as {place}", identifiers[0])
    return _shared_words_reason(comparison, rowid, memory)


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
