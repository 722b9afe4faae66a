"""Say why a note came up, in a way that a person can check against the note and the change."""

from typing import NamedTuple

from lore_hooks.git.change import Change
from lore_hooks.search import terms
from lore_hooks.search.cue_matches import NO_MATCH, WordMatch
from lore_hooks.search.signals import Comparison
from lore_hooks.search.vectors import NoteVector

MAX_WORDS = 3
# An identifier is rare in so many memories, or in a tenth of them.
RARE = 2
# A weaker mention gives way to identifiers.
STRONG_MENTION = 0.5


class Reason(NamedTuple):
    text: str
    # The path or the words that it names.
    evidence: str


def for_listed_path(glob: str, path: str) -> Reason:
    if glob == path:
        return Reason(f"lists {path} in its paths", path)
    return Reason(f"lists {glob} in its paths, which matches {path}", path)


def for_requested_word(word: str) -> Reason:
    return Reason(f"the request names {word}, which it warns about", word)


def for_note(comparison: Comparison, rowid: int, note: NoteVector, size: int) -> Reason:
    """The most concrete of the things that tie the note to the change."""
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
    return _for_words(comparison, rowid, note)


def _verb(match: WordMatch, change: Change) -> str:
    if change.is_command:
        return "runs"
    if not match.is_added:
        return "removes"
    if match.is_removed:
        return "changes"
    return "adds"


def _rare_identifiers(comparison: Comparison, note: NoteVector, size: int) -> list[str]:
    frequencies = comparison.vocabulary.frequencies
    spellings = terms.identifiers(comparison.line_chunks)
    shared = spellings.keys() & note.weights.keys() & frequencies.keys()
    rare = [word for word in shared if frequencies[word] <= max(RARE, size / 10)]
    rare.sort(key=lambda word: (frequencies[word], word))
    return [spellings[word] for word in rare[:MAX_WORDS]]


def _for_words(comparison: Comparison, rowid: int, note: NoteVector) -> Reason:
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
    best = sorted(shares, key=lambda word: (-shares[word], word))[:MAX_WORDS]
    if not best:
        task = "; ".join(comparison.cues[rowid].tasks)
        return Reason(f"is for requests like this one: {task}", "")
    words = ", ".join(best)
    return Reason(f"names {words}, as {place}", words)
