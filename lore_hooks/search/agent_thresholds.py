"""Decide which of the ranked memories are worth interrupting an agent for.

A conversation has dozens of events where a commit has one, so the thresholds are higher than a
commit's. They were chosen on the replay in `make quality`.
"""

import math
from collections.abc import Collection, Mapping

from lore_hooks.search import relevance, signals
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.relevance import Ranked
from lore_hooks.state.cues import Cues

# How far above the commit's threshold a memory must score.
MARGIN = 1.0
EDIT_MARGIN = 2.5
# The score required with the prompt left out, so that a prompt alone never brings a memory up.
MIN_SCORE_WITHOUT_PROMPT = -2.0
# A longer prompt contains cue words by chance, so it must also resemble the memory a little.
MAX_SHORT_PROMPT_LENGTH = 200
MIN_SCORE_FOR_LONG_PROMPT = -5.25
# Fewer than for a commit, since this runs on every file read.
MAX_CANDIDATES = 20


def after_tool(
    corpus: Corpus, change: Change, cues: Mapping[int, Cues], muted: Collection[int]
) -> list[Ranked]:
    """Return the memories to show after a tool call that reads, edits or runs something."""
    named = change._replace(named=change.paths)
    ranked = relevance.rank(corpus, named, cues, muted, MAX_CANDIDATES)
    shown = [one for one in ranked if _is_worth_showing(one, change, cues)]
    if shown or not change.edits or not change.paths:
        return shown
    # Retry with the paths alone: a long edit outweighs its path, and an agent may write a file
    # that it has not read.
    return after_tool(corpus, Change(change.paths, about=change.about), cues, muted)


def after_prompt(
    corpus: Corpus, change: Change, cues: Mapping[int, Cues], muted: Collection[int]
) -> list[Ranked]:
    """Return the memories whose path or cue word appears in the user's prompt."""
    found = {}
    if change.paths:
        for one in after_tool(corpus, change, cues, muted):
            if one.is_pinned or one.signals.mention or one.signals.cue_path:
                found[one.rowid] = one
    words = signals.cue_words_in(change.about, cues)
    if not words:
        return list(found.values())
    is_short = len(change.about) <= MAX_SHORT_PROMPT_LENGTH
    for one in relevance.rank(corpus, Change(about=change.about), cues, muted):
        if one.rowid in words and (is_short or one.score >= MIN_SCORE_FOR_LONG_PROMPT):
            reason = relevance.requested_word_reason(words[one.rowid])
            found.setdefault(one.rowid, one._replace(reason=reason))
    return list(found.values())


def _is_worth_showing(one: Ranked, change: Change, cues: Mapping[int, Cues]) -> bool:
    if one.is_pinned:
        return True
    if change.edits and not change.is_command:
        return _clears_margin(one, EDIT_MARGIN)
    if one.rowid in cues and _is_cued_exactly(one, change, cues[one.rowid]):
        return True
    # Undo the signal's scaling by the number of files.
    mention = round(one.signals.mention * math.sqrt(len(change.paths)), 2)
    if mention >= signals.BARE_NAME_STRENGTH:
        # Hardly any other memory names this file, so a prompt about something else is ignored.
        return max(one.score, one.score_without_purpose) >= 0
    return _clears_margin(one, MARGIN)


def _clears_margin(one: Ranked, margin: float) -> bool:
    """Return whether the score reaches `margin`, and is not due to the prompt alone."""
    return one.score >= margin and one.score_without_purpose >= MIN_SCORE_WITHOUT_PROMPT


def _is_cued_exactly(one: Ranked, change: Change, cues: Cues) -> bool:
    """Return whether the command contains a cue word, or the cues single out a changed file.

    They do so if that file is their only path, and no other memory's cues match it.
    """
    if signals.cue_words_in(change.lines, {one.rowid: cues}):
        return True
    strength = round(one.signals.cue_path * len(change.paths) ** signals.SIZE_POWER, 2)
    return strength == 1 and len(cues.paths) == 1 and cues.paths[0] in change.paths
