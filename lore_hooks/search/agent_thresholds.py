"""Decide which memories an agent gets at one event: the likely ones, and the possible ones.

Each piece of evidence is ranked by itself and a memory keeps its best result, so that a long edit
cannot outweigh its path, nor a long command its error.
"""

from collections.abc import Collection, Mapping

from lore_hooks.search import matching, query, relevance
from lore_hooks.search.change import Change, Edit
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.reasons import Reason
from lore_hooks.search.relevance import Ranked
from lore_hooks.search.signals import Signals
from lore_hooks.search.terms import STOP_WORDS
from lore_hooks.state.conversations import MAX_LINES_AT_ONCE
from lore_hooks.state.cues import Cues

# The scores that make a memory likely and possible, chosen on the replay in `make quality`. The
# first is above a commit's zero, because a conversation has dozens of events.
LIKELY = 1.0
POSSIBLE = -1.2
# Fewer than for a commit, since this runs on every file read.
MAX_CANDIDATES = 20
# Reasons are logged, so this one stands in for any that would quote a command's output.
_ERROR_REASON = "matches the error that the command printed"


def after_tool(
    corpus: Corpus, change: Change, cues: Mapping[int, Cues], muted: Collection[int]
) -> list[Ranked]:
    """Return the memories to show after a tool call that reads, edits or runs something."""
    found = []
    if change.edits:
        found += _rank(corpus, change._replace(error=""), cues, muted)
    if change.paths:
        files = Change(change.paths, about=change.about, named=change.paths)
        found += _rank(corpus, files, cues, muted)
    if change.error:
        output = Change(edits=[Edit("", change.error)], is_command=True, error=change.error)
        for one in _rank(corpus, output, cues, muted):
            found.append(one._replace(reason=one.reason._replace(text=_ERROR_REASON)))
    return _best_of_each(corpus, found)


def after_prompt(
    corpus: Corpus, change: Change, cues: Mapping[int, Cues], muted: Collection[int]
) -> list[Ranked]:
    """Return the memories to show for the user's prompt, and the files that it names."""
    found = _rank(corpus, change._replace(named=change.paths), cues, muted)
    return _best_of_each(corpus, found + _search(corpus, change.about, muted))


def _rank(
    corpus: Corpus, change: Change, cues: Mapping[int, Cues], muted: Collection[int]
) -> list[Ranked]:
    ranked = relevance.rank(corpus, change, cues, muted, POSSIBLE, MAX_CANDIDATES)
    # Dozens of memories may name a central file, and each event would bring the next three.
    named = [one.rowid for one in ranked if one.is_named][:MAX_LINES_AT_ONCE]
    return [
        one._replace(is_likely=_is_likely(one))
        for one in ranked
        if one.is_exact or one.score >= POSSIBLE or one.rowid in named
    ]


def _is_likely(one: Ranked) -> bool:
    # A prompt alone is right about one time in four, which is only enough for a line.
    return one.is_exact or (one.score >= LIKELY and one.score_without_purpose >= POSSIBLE)


def _search(corpus: Corpus, prompt: str, muted: Collection[int]) -> list[Ranked]:
    """Return the first result of `lore search` for the prompt as possible, unless it is weak."""
    parsed = query.parse(prompt)
    # Any memory that says "yes" is a strong answer to that word.
    if len(set(parsed.words) - STOP_WORDS) < 2:
        return []
    allowed = corpus.select(None) - relevance.never_shown(corpus).union(muted)
    results = matching.search(corpus, parsed, allowed)
    reason = Reason("is what a search for the request finds", "")
    flags = {"is_pinned": False, "is_exact": False, "is_named": False, "is_likely": False}
    return [
        Ranked(rowid, LIKELY, POSSIBLE, reason, Signals(), **flags)
        for rowid in results.rowids[:1]
        if rowid not in results.weak
    ]


def _best_of_each(corpus: Corpus, found: list[Ranked]) -> list[Ranked]:
    """Return each memory once, with its best result."""
    found.sort(key=lambda one: (one.is_likely, one.is_pinned, one.is_exact, one.score))
    return relevance.best_first(corpus, {one.rowid: one for one in found}.values())
