"""Say why a memory came up, in a way that a person can check against the memory and the change.

Rank memories against a change. No signal is enough alone, so they are weighed and added up.

`benchmarks/fitting.py` finds the weights and the bars, and `make quality` prints them.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from lore_hooks.memories.memory import HISTORY, INDEX
from lore_hooks.search import globs, terms
from lore_hooks.search import signals as search_signals
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus, MemoryVector
from lore_hooks.search.signals import NO_MATCH, Comparison, Signals, WordMatch
from lore_hooks.state.cues import Cues
from lore_hooks.util import text

MAX_REASON_WORDS = 3
# An identifier is rare in so many memories, or in a tenth of them.
RARE_FREQUENCY = 2
# A weaker mention gives way to identifiers.
STRONG_MENTION = 0.5


class Reason(NamedTuple):
    text: str
    # The path or the words that it names.
    evidence: str


def _listed_path_reason(glob: str, path: str) -> Reason:
    if glob == path:
        return Reason(f"lists {path} in its paths", path)
    return Reason(f"lists {glob} in its paths, which matches {path}", path)


def requested_word_reason(word: str) -> Reason:
    return Reason(f"the request names {word}, which it warns about", word)


def _best_reason(comparison: Comparison, rowid: int, note: MemoryVector, size: int) -> Reason:
    """The most concrete of the things that tie the memory to the change."""
    match = comparison.cue_matches.get(rowid, NO_MATCH)
    if match.words:
        best = max(match.words, key=lambda one: (one.is_in_its_file, one.is_added, len(one.word)))
        return Reason(
            f"{_verb(best, comparison.change)} {best.word}, which it warns about", best.word
        )
    mention = comparison.mentions.get(rowid)
    identifiers = _rare_identifiers(comparison, note, size)
    if mention and (mention.strength >= STRONG_MENTION or not identifiers):
        return Reason(f"mentions {mention.spelling}", mention.spelling)
    if match.path:
        return Reason(f"applies to {match.path}", match.path)
    if identifiers:
        place = "the changed lines do"
        if comparison.change.is_command:
            place = "the command does"
        return Reason(f"names {', '.join(identifiers)}, as {place}", identifiers[0])
    return _shared_words_reason(comparison, rowid, note)


def _verb(match: WordMatch, change: Change) -> str:
    if change.is_command:
        return "runs"
    if not match.is_added:
        return "removes"
    if match.is_removed:
        return "changes"
    return "adds"


def _rare_identifiers(comparison: Comparison, note: MemoryVector, size: int) -> list[str]:
    frequencies = comparison.vocabulary.frequencies
    spellings = terms.identifiers(comparison.line_chunks)
    shared = spellings.keys() & note.weights.keys() & frequencies.keys()
    rare = [word for word in shared if frequencies[word] <= max(RARE_FREQUENCY, size / 10)]
    rare.sort(key=lambda word: (frequencies[word], word))
    return [spellings[word] for word in rare[:MAX_REASON_WORDS]]


def _shared_words_reason(comparison: Comparison, rowid: int, note: MemoryVector) -> Reason:
    shares = comparison.vocabulary.shares(comparison.whole, note)
    about_shares = comparison.vocabulary.shares(comparison.about, note)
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


class Model(NamedTuple):
    weights: Signals
    # What the weighted signals must add up to.
    bar: float

    def score(self, signals: Signals) -> float:
        """Above zero, the memory is shown."""
        pairs = zip(self.weights, signals, strict=True)
        return sum(weight * signal for weight, signal in pairs) - self.bar


# Each kind of memory has a model of its own, so that both kinds compete fairly.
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
    bar=4.25,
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
    bar=5.85,
)


class Ranked(NamedTuple):
    rowid: int
    score: float
    reason: Reason
    # Whether the memory's own `paths` match, which brings it up whatever its score.
    is_pinned: bool
    signals: Signals
    model: Model

    @property
    def score_without_purpose(self) -> float:
        """As if nothing were known of what the change is for."""
        alone = self.signals._replace(about_length=0, about_text=0, about_headline=0, cue_tasks=0)
        return self.model.score(alone)


def rank(
    corpus: Corpus,
    change: Change,
    cues: Mapping[int, Cues],
    muted: Collection[int],
    max_candidates: int | None = None,
) -> list[Ranked]:
    """The memories to show: first those whose `paths` match, then the best."""
    excluded = never_shown(corpus).union(muted)
    comparison = Comparison(corpus, change, cues)
    pinned = _pinned(corpus, change)
    asked_for = _asked_for(change, cues)
    naming = search_signals.strongest_mentions(corpus, change.named, folders=True)
    required = (pinned.keys() | asked_for.keys() | naming.keys()) - excluded
    ranked = []
    for rowid in required.union(comparison.candidates(excluded, max_candidates)):
        model = WITHOUT_CUES
        if rowid in cues:
            model = WITH_CUES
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
    return sorted(ranked, key=lambda one: (not one.is_pinned, -one.score, one.rowid))


def never_shown(corpus: Corpus) -> set[int]:
    return corpus.select(HISTORY) | corpus.select(INDEX)


def _pinned(corpus: Corpus, change: Change) -> dict[int, Reason]:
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
    """The memories whose cues hold a named path, a command's word or a bare request's."""
    found = {}
    if change.is_command:
        for rowid, word in search_signals.cue_words_in(change.lines, cues).items():
            found[rowid] = Reason(f"runs {word}, which it warns about", word)
    elif not change.paths and not change.edits:
        for rowid, word in search_signals.cue_words_in(change.about, cues).items():
            found[rowid] = requested_word_reason(word)
    for path in change.named:
        for rowid, one in cues.items():
            for glob in one.paths:
                if globs.matching(glob, [path]) or globs.is_inside(glob, path):
                    found.setdefault(rowid, Reason(f"applies to {glob}", glob))
    return found
