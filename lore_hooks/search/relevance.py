"""Rank notes against a change. No signal is enough alone, so they are weighed and added up.

`benchmarks/fitting.py` finds the weights and the bars, and `make quality` prints them.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from lore_hooks.git.change import Change
from lore_hooks.memories.memory import HISTORY, INDEX
from lore_hooks.search import cue_matches, globs, mentions, reasons
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.reasons import Reason
from lore_hooks.search.signals import Comparison, Signals
from lore_hooks.state.cues import Cues
from lore_hooks.util import text


class Model(NamedTuple):
    weights: Signals
    # What the weighted signals must add up to.
    bar: float

    def score(self, signals: Signals) -> float:
        """Above zero, the note is shown."""
        pairs = zip(self.weights, signals, strict=True)
        return sum(weight * signal for weight, signal in pairs) - self.bar


# Each kind of note has a model of its own, so that both kinds compete fairly.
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
    # Whether the note's own `paths` match, which brings it up whatever its score.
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
    """The notes to show: first those whose `paths` match, then the best."""
    excluded = never_shown(corpus).union(muted)
    comparison = Comparison(corpus, change, cues)
    pinned = _pinned(corpus, change)
    asked_for = _asked_for(change, cues)
    naming = mentions.strongest(corpus, change.named, folders=True)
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
            reason = reasons.for_note(comparison, rowid, corpus.note_vector(rowid), corpus.size)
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
            found.setdefault(rowid, reasons.for_listed_path(glob, text.encodable(matching[0])))
        elif any(globs.is_inside(glob, folder) for folder in change.named):
            found.setdefault(rowid, reasons.for_listed_path(glob, glob))
    return found


def _asked_for(change: Change, cues: Mapping[int, Cues]) -> dict[int, Reason]:
    """The notes whose cues hold a named path, a command's word or a bare request's."""
    found = {}
    if change.is_command:
        for rowid, word in cue_matches.named_in(change.lines, cues).items():
            found[rowid] = Reason(f"runs {word}, which it warns about", word)
    elif not change.paths and not change.edits:
        for rowid, word in cue_matches.named_in(change.about, cues).items():
            found[rowid] = reasons.for_requested_word(word)
    for path in change.named:
        for rowid, one in cues.items():
            for glob in one.paths:
                if globs.matching(glob, [path]) or globs.is_inside(glob, path):
                    found.setdefault(rowid, Reason(f"applies to {glob}", glob))
    return found
