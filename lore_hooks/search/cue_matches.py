"""Which of the notes' cues a change meets. It is all plain string matching."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lore_hooks.git.change import Change
from lore_hooks.search import globs
from lore_hooks.state.cues import Cues


class WordMatch(NamedTuple):
    word: str
    is_added: bool
    is_removed: bool
    # Whether it is in a file that the note's own paths match.
    is_in_its_file: bool


class CueMatch(NamedTuple):
    # The matching path that the fewest other notes claim, or "".
    path: str
    # 1 if no other note claims that path. A broad glob shares its paths, and so counts for less.
    path_strength: float
    words: Sequence[WordMatch]


NO_MATCH = CueMatch("", 0.0, ())


def find(cues: Mapping[int, Cues], change: Change) -> dict[int, CueMatch]:
    paths = {rowid: _matching_paths(one, change.paths) for rowid, one in cues.items()}
    claims: Counter[str] = Counter()
    for matching in paths.values():
        claims.update(matching)
    added = "\n".join(edit.added for edit in change.edits).lower()
    removed = "\n".join(edit.removed for edit in change.edits).lower()
    lines = {edit.path: f"{edit.added}\n{edit.removed}".lower() for edit in change.edits}
    all_lines = "\n".join(lines.values())
    found = {}
    for rowid, one in cues.items():
        words = []
        for word in one.words:
            lowered = word.lower()
            if lowered in all_lines:
                is_in_its_file = any(lowered in lines.get(path, "") for path in paths[rowid])
                words.append(WordMatch(word, lowered in added, lowered in removed, is_in_its_file))
        if paths[rowid]:
            path = min(paths[rowid], key=claims.__getitem__)
            found[rowid] = CueMatch(path, 1 / math.sqrt(claims[path]), words)
        elif words:
            found[rowid] = NO_MATCH._replace(words=words)
    return found


def named_in(request: str, cues: Mapping[int, Cues]) -> dict[int, str]:
    """For each note with a cue word that stands whole in the request, the longest such word."""
    lowered = request.lower()
    found = {}
    for rowid, one in cues.items():
        words = [word for word in one.words if _stands_whole(word.lower(), lowered)]
        if words:
            found[rowid] = max(words, key=len)
    return found


def _stands_whole(word: str, text: str) -> bool:
    start = text.find(word)
    while start != -1:
        end = start + len(word)
        goes_back = word[0].isalnum() and text[start - 1 : start].isalnum()
        goes_on = word[-1].isalnum() and text[end : end + 1].isalnum()
        if not goes_back and not goes_on:
            return True
        start = text.find(word, start + 1)
    return False


def _matching_paths(cues: Cues, paths: Sequence[str]) -> list[str]:
    found = []
    for glob in cues.paths:
        found += globs.matching(glob, paths)
    return list(dict.fromkeys(found))
