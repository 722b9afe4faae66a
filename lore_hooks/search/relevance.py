"""Rank memories against a change.

A memory is shown if there is exact evidence for it (`exact.py`), or if its signals (`signals.py`)
add up to enough. `benchmarks/fitting.py` finds the weights and thresholds, and `make quality`
prints them.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from lore_hooks.memories.memory import HISTORY
from lore_hooks.search import exact, globs, reasons
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.reasons import Reason
from lore_hooks.search.signals import Comparison, Signals, strongest_mentions
from lore_hooks.state.cues import Cues

# A section of an index lists many unrelated facts, so it needs this much more to be shown.
SECTION_HANDICAP = 2.0


class Model(NamedTuple):
    """A linear model that scores a memory's signals. A memory is likely from zero upwards."""

    weights: Signals
    # What the weighted signals must add up to.
    threshold: float

    def score(self, signals: Signals) -> float:
        """Return the score with or without the change's description, whichever is higher."""
        return max(self._sum(signals), self.score_without_purpose(signals))

    def score_without_purpose(self, signals: Signals) -> float:
        """Return the score as if the change had no description or prompt."""
        return self._sum(
            signals._replace(about_length=0, about_text=0, about_headline=0, cue_tasks=0)
        )

    def _sum(self, signals: Signals) -> float:
        pairs = zip(self.weights, signals, strict=True)
        return sum(weight * signal for weight, signal in pairs) - self.threshold


# Memories with and without cues have separate models, so that they compete fairly.
WITHOUT_CUES = Model(
    Signals(
        text=20.2,
        headline=12.4,
        paths_headline=4.0,
        mention=2.4,
        about_length=-0.8,
        about_text=13.4,
        about_headline=11.1,
    ),
    threshold=3.7,
)
WITH_CUES = Model(
    Signals(
        text=12.3,
        headline=8.4,
        paths_headline=4.7,
        mention=1.9,
        about_length=-0.7,
        about_text=11.1,
        about_headline=5.6,
        cue_path=2.6,
        cue_words=2.2,
        cue_words_in_file=0.4,
        cue_tasks=16.2,
        not_specific=-0.3,
    ),
    threshold=4.4,
)


class Ranked(NamedTuple):
    """A memory to show, with its score and the reason for it."""

    rowid: int
    score: float
    score_without_purpose: float
    reason: Reason
    signals: Signals
    # Whether the memory's own `paths` match, which is one kind of exact evidence.
    is_pinned: bool
    is_exact: bool
    # Whether its text or its cues name one of the change's `named` paths.
    is_named: bool
    # An agent is also told of memories that are only possible.
    is_likely: bool = True


def rank(
    corpus: Corpus,
    change: Change,
    cues: Mapping[int, Cues],
    muted: Collection[int],
    min_score: float = 0,
    max_candidates: int | None = None,
) -> list[Ranked]:
    """Return the memories that have exact evidence, name a `named` path or reach `min_score`."""
    excluded = never_shown(corpus).union(muted)
    comparison = Comparison(corpus, change, cues)
    pinned = exact.pinned(corpus, change)
    certain = exact.find(corpus, comparison) | pinned
    named = _naming(corpus, change, cues)
    required = (certain.keys() | named.keys()) - excluded
    sections = corpus.sections()
    ranked = []
    for rowid in required.union(comparison.candidates(excluded, max_candidates)):
        model = WITH_CUES if rowid in cues else WITHOUT_CUES
        if rowid in sections:
            model = model._replace(threshold=model.threshold + SECTION_HANDICAP)
        signals = comparison.measure(rowid)
        score = model.score(signals)
        if score < min_score and rowid not in required:
            continue
        reason = certain.get(rowid)
        if not reason and rowid not in comparison.mentions and rowid not in comparison.cue_matches:
            reason = named.get(rowid)
        one = Ranked(
            rowid,
            score,
            model.score_without_purpose(signals),
            reason or reasons.best_reason(comparison, rowid, corpus),
            signals,
            is_pinned=rowid in pinned,
            is_exact=rowid in certain,
            is_named=rowid in named,
        )
        ranked.append(one)
    return best_first(corpus, ranked)


def best_first(corpus: Corpus, ranked: Collection[Ranked]) -> list[Ranked]:
    """Sort by evidence and then by score, so that a limit cuts off exact evidence last.

    The superseded memories come after all others.
    """
    superseded = corpus.superseded()
    return sorted(
        ranked,
        key=lambda one: (
            one.rowid in superseded,
            not one.is_pinned,
            not one.is_exact,
            -one.score,
            one.rowid,
        ),
    )


def never_shown(corpus: Corpus) -> set[int]:
    """Return the session summaries, which are never reminders."""
    return corpus.select(HISTORY)


def _naming(corpus: Corpus, change: Change, cues: Mapping[int, Cues]) -> dict[int, Reason]:
    """Return a reason for each memory whose text or cues name one of the `named` paths."""
    found = {
        rowid: Reason(f"mentions {mention.spelling}", mention.spelling)
        for rowid, mention in strongest_mentions(corpus, change.named, folders=True).items()
    }
    for path in change.named:
        for rowid, one in cues.items():
            for glob in one.paths:
                if globs.matching(glob, [path]) or globs.is_inside(glob, path):
                    found.setdefault(rowid, Reason(f"applies to {glob}", glob))
    return found
