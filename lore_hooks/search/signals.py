"""Measure the signals that connect a change and a memory, for `relevance` to weigh.

There are three kinds: the words that the two share, the memory's mentions of a changed path, and
its cues. Cues are compared by plain string matching.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from lore_hooks.search import globs, terms
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus, MemoryVector, Vector, Vocabulary, cosine
from lore_hooks.state.cues import Cues
from lore_hooks.util import text

# A file name without its folder may mean another file.
BARE_NAME_STRENGTH = 0.7

# How many times a word of a changed path counts, beside the words of the changed lines.
PATH_WORD_REPEATS = 3
# See `Vocabulary.vector` for what padding does.
CHANGE_PADDING = 10
SHORT_TEXT_PADDING = 2
# A long memory resembles many changes, so its similarity falls by this power of its length.
LENGTH_POWER = 0.1
USUAL_MEMORY_WORDS = 150
MIN_MEMORY_WORDS = 30
# A cue matches by chance more often in a large change, so it counts for less by this power.
SIZE_POWER = 0.25
USUAL_CHANGE_CHARACTERS = 4000
SMALLEST_CHANGE_CHARACTERS = 200
MIN_CUE_WORD_RARITY = 0.3

# How many of a text's heaviest words are looked up to find candidates.
MAX_PROBES = 50
MAX_CANDIDATES = 150


class Mention(NamedTuple):
    """A memory's mention of a changed path."""

    strength: float
    # The path as the memory spells it.
    spelling: str


class WordMatch(NamedTuple):
    """A cue word that occurs in the changed lines."""

    word: str
    is_added: bool
    is_removed: bool
    # Whether it is in a file that the memory's own paths match.
    is_in_its_file: bool


class CueMatch(NamedTuple):
    """The part of one memory's cues that a change matches."""

    # The matching path that the fewest other memories claim, or "".
    path: str
    # 1 if no other memory claims that path. A broad glob shares its paths, and so counts for less.
    path_strength: float
    words: Sequence[WordMatch]


NO_MATCH = CueMatch("", 0.0, ())


class Signals(NamedTuple):
    """The measurements of one memory against one change, or a model's weights for them."""

    # The change's cosine with the whole memory, and with its headline (name and description).
    text: float = 0
    headline: float = 0
    # The cosine between the changed paths alone and the headline.
    paths_headline: float = 0
    # How strongly the memory mentions a changed path.
    mention: float = 0
    # The change's description: how much it says, and its cosines with the memory.
    about_length: float = 0
    about_text: float = 0
    about_headline: float = 0
    # How well the memory's cues match.
    cue_path: float = 0
    cue_words: float = 0
    cue_words_in_file: float = 0
    cue_tasks: float = 0
    not_specific: float = 0


class Comparison:
    """One change, ready to be compared with any memory."""

    def __init__(self, corpus: Corpus, change: Change, cues: Mapping[int, Cues]) -> None:
        self.change = change
        self.cues = cues
        self.vocabulary = Vocabulary(corpus)
        self._corpus = corpus
        lines = change.lines
        self.line_chunks = Counter(terms.chunks(lines))
        path_chunks = terms.chunks(" ".join(change.paths))
        chunks = self.line_chunks + Counter(path_chunks * PATH_WORD_REPEATS)
        self.whole = self.vocabulary.vector(chunks, CHANGE_PADDING)
        self.paths = self.vocabulary.vector(Counter(path_chunks), SHORT_TEXT_PADDING)
        self.about = self.vocabulary.text_vector(change.about, SHORT_TEXT_PADDING)
        self.mentions = strongest_mentions(corpus, change.paths, folders=not lines)
        self.cue_matches = _match_cues(cues, change)
        self._files = max(len(change.paths), 1)
        self._size = (len(lines) + SMALLEST_CHANGE_CHARACTERS) / USUAL_CHANGE_CHARACTERS
        self._about_length = cosine(self.about, self.about)

    def candidates(self, excluded: Collection[int], limit: int | None = None) -> set[int]:
        """Return the memories worth measuring, by a quick estimate. A store may have thousands.

        The description has a share of its own, so that it crowds out none of the change's.
        """
        by_change = self._estimates(self.whole)
        for rowid, mention in self.mentions.items():
            by_change[rowid] += mention.strength
        for rowid, match in self.cue_matches.items():
            by_change[rowid] += match.path_strength + len(match.words)
        found: set[int] = set()
        for estimates in (by_change, self._estimates(self.about)):
            allowed = [rowid for rowid in estimates if rowid not in excluded]
            found.update(nlargest(limit or MAX_CANDIDATES, allowed, key=estimates.__getitem__))
        return found

    def measure(self, rowid: int) -> Signals:
        """Return the signals between the change and one memory."""
        memory = self._corpus.memory_vector(rowid)
        if self._is_chance(rowid, memory):
            return Signals()
        mention = 0.0
        if rowid in self.mentions:
            mention = self.mentions[rowid].strength / math.sqrt(self._files)
        signals = Signals(
            text=self._damped_cosine(self.whole, memory),
            headline=self.vocabulary.headline_cosine(self.whole, memory),
            paths_headline=self.vocabulary.headline_cosine(self.paths, memory),
            mention=mention,
            about_length=self._about_length,
            about_text=self._damped_cosine(self.about, memory),
            about_headline=self.vocabulary.headline_cosine(self.about, memory),
        )
        cues = self.cues.get(rowid)
        if not cues:
            return signals
        match = self.cue_matches.get(rowid, NO_MATCH)
        return signals._replace(
            cue_path=match.path_strength / self._files**SIZE_POWER,
            cue_words=math.log1p(self._rarity_of_words(match)) / self._size**SIZE_POWER,
            cue_words_in_file=math.log1p(sum(word.is_in_its_file for word in match.words)),
            cue_tasks=self._tasks_cosine(cues),
            not_specific=float(cues.scope != "specific"),
        )

    def _estimates(self, vector: Vector) -> defaultdict[int, float]:
        """Return how much of the vector's heaviest words each memory has."""
        estimates: defaultdict[int, float] = defaultdict(float)
        known = [word for word in vector if word in self.vocabulary.frequencies]
        for word in nlargest(MAX_PROBES, known, key=vector.__getitem__):
            for rowid in self._corpus.holders(word):
                estimates[rowid] += vector[word]
        return estimates

    def _is_chance(self, rowid: int, memory: MemoryVector) -> bool:
        """Return whether the two share at most one word and nothing else.

        That is no evidence: `token.c` is not about OAuth.
        """
        if rowid in self.mentions or rowid in self.cue_matches or self.about:
            return False
        return len(self.whole.keys() & memory.weights.keys()) < 2

    def _damped_cosine(self, vector: Vector, memory: MemoryVector) -> float:
        """Return the cosine with a whole memory, reduced if the memory is long."""
        words = max(len(memory.weights), MIN_MEMORY_WORDS)
        damping: float = (words / USUAL_MEMORY_WORDS) ** LENGTH_POWER
        return sum(self.vocabulary.shares(vector, memory).values()) / damping

    def _rarity_of_words(self, match: CueMatch) -> float:
        """Return the summed rarity of the matched cue words, each as rare as its rarest part."""
        total = 0.0
        for word in match.words:
            parts = self.vocabulary.text_vector(word.word, SHORT_TEXT_PADDING)
            rarities = [self.vocabulary.rarities[part] for part in parts]
            total += max([*rarities, MIN_CUE_WORD_RARITY])
        return total

    def _tasks_cosine(self, cues: Cues) -> float:
        """Return the cosine between the change's description and the tasks in the cues."""
        if not self.about:
            return 0.0
        chunks = Counter(terms.chunks(" ".join(cues.tasks)))
        if self.about.keys().isdisjoint(terms.count_words(chunks)):
            return 0.0  # This spares most memories a look-up of their words.
        return cosine(self.about, self.vocabulary.vector(chunks, SHORT_TEXT_PADDING))


def strongest_mentions(
    corpus: Corpus, paths: Sequence[str], *, folders: bool
) -> dict[int, Mention]:
    """Return each memory's strongest mention of one of the paths.

    The more memories mention a path, the weaker each mention is. With `folders`, a path may be a
    folder, and a mention of anything inside it counts.
    """
    best: dict[int, Mention] = {}
    for path in paths:
        found = _mentions_of_path(corpus, text.from_file_name(path), folders)
        in_full = sum(mention.strength == 1 for mention in found.values())
        for rowid, mention in found.items():
            # A memory with the whole path shares it only with the others that have it whole.
            sharing = in_full if mention.strength == 1 else len(found)
            shared = mention._replace(strength=mention.strength / math.sqrt(sharing))
            best[rowid] = max(best.get(rowid, shared), shared)
    return best


def cue_words_in(request: str, cues: Mapping[int, Cues]) -> dict[int, str]:
    """Return each memory's longest cue word that occurs as a whole word in the request."""
    lowered = request.lower()
    found = {}
    for rowid, one in cues.items():
        words = [word for word in one.words if _contains_whole_word(word.lower(), lowered)]
        if words:
            found[rowid] = max(words, key=len)
    return found


def _mentions_of_path(corpus: Corpus, path: str, may_be_folder: bool) -> dict[int, Mention]:
    name = path.rpartition("/")[2]
    found: dict[int, Mention] = {}
    for rowid, spelling in corpus.mentions_of(name):
        is_suffix = f"/{path}".endswith(f"/{spelling}")
        is_absolute = "/" in path and spelling.endswith(f"/{path}")
        if not is_suffix and not is_absolute:
            continue
        mention = Mention(1.0, min(spelling, path, key=len))
        if spelling == name and name != path:
            mention = Mention(BARE_NAME_STRENGTH, name)
        found[rowid] = max(found.get(rowid, mention), mention)
    if may_be_folder and "." not in name[1:]:
        for rowid, spelling in corpus.mentions_below(path):
            found.setdefault(rowid, Mention(1.0, spelling))
    return found


def _match_cues(cues: Mapping[int, Cues], change: Change) -> dict[int, CueMatch]:
    """Return the match of each memory whose cue paths or cue words occur in the change."""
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


def _matching_paths(cues: Cues, paths: Sequence[str]) -> list[str]:
    found = []
    for glob in cues.paths:
        found += globs.matching(glob, paths)
    return list(dict.fromkeys(found))


def _contains_whole_word(word: str, text: str) -> bool:
    start = text.find(word)
    while start != -1:
        end = start + len(word)
        extends_left = word[0].isalnum() and text[start - 1 : start].isalnum()
        extends_right = word[-1].isalnum() and text[end : end + 1].isalnum()
        if not extends_left and not extends_right:
            return True
        start = text.find(word, start + 1)
    return False
