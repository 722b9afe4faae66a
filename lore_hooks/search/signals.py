"""Which memories name the paths of a change.

Which of the memories' cues a change meets. It is all plain string matching.

Measure how a change and a memory bear on each other. `relevance` weighs the measures.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from lore_hooks.search import corpus as search_corpus
from lore_hooks.search import globs, terms
from lore_hooks.search.change import Change
from lore_hooks.search.corpus import Corpus, MemoryVector, Vector, Vocabulary
from lore_hooks.state.cues import Cues
from lore_hooks.util import text

# A file name without its folder may mean another file.
BARE_NAME_STRENGTH = 0.7


# How many times a word of a changed path counts, beside the words of the changed lines.
PATH_WORD_REPEATS = 3
CHANGE_PADDING = 10
SHORT_TEXT_PADDING = 2
# A long memory resembles many changes, so its similarity falls by this power of its length.
LENGTH_POWER = 0.1
USUAL_MEMORY_WORDS = 150
MIN_MEMORY_WORDS = 30
# A cue is met by chance more often in a large change, so it counts for less by this power.
SIZE_POWER = 0.25
USUAL_CHANGE_CHARACTERS = 4000
SMALLEST_CHANGE_CHARACTERS = 200
MIN_CUE_WORD_RARITY = 0.3

MAX_PROBES = 50
MAX_CANDIDATES = 150


class Mention(NamedTuple):
    strength: float
    # The path as the memory spells it.
    spelling: str


def strongest_mentions(
    corpus: Corpus, paths: Sequence[str], *, folders: bool
) -> dict[int, Mention]:
    """Each memory's best mention of one of the paths. The more memories name a path, the weaker."""
    best: dict[int, Mention] = {}
    for path in paths:
        found = _mentions_of_path(corpus, text.from_file_name(path), folders)
        in_full = sum(mention.strength == 1 for mention in found.values())
        for rowid, mention in found.items():
            # A memory with the whole path shares it only with the others that have it whole.
            sharing = len(found)
            if mention.strength == 1:
                sharing = in_full
            shared = mention._replace(strength=mention.strength / math.sqrt(sharing))
            best[rowid] = max(best.get(rowid, shared), shared)
    return best


def _mentions_of_path(corpus: Corpus, path: str, may_be_folder: bool) -> dict[int, Mention]:
    name = path.rpartition("/")[2]
    found: dict[int, Mention] = {}
    for rowid, spelling in corpus.mentions_of(name):
        is_its_end = f"/{path}".endswith(f"/{spelling}")
        is_absolute = "/" in path and spelling.endswith(f"/{path}")
        if not is_its_end and not is_absolute:
            continue
        mention = Mention(1.0, min(spelling, path, key=len))
        if spelling == name and name != path:
            mention = Mention(BARE_NAME_STRENGTH, name)
        found[rowid] = max(found.get(rowid, mention), mention)
    if may_be_folder and "." not in name[1:]:
        for rowid, spelling in corpus.mentions_below(path):
            found.setdefault(rowid, Mention(1.0, spelling))
    return found


class WordMatch(NamedTuple):
    word: str
    is_added: bool
    is_removed: bool
    # Whether it is in a file that the memory's own paths match.
    is_in_its_file: bool


class CueMatch(NamedTuple):
    # The matching path that the fewest other memories claim, or "".
    path: str
    # 1 if no other memory claims that path. A broad glob shares its paths, and so counts for less.
    path_strength: float
    words: Sequence[WordMatch]


NO_MATCH = CueMatch("", 0.0, ())


def _match_cues(cues: Mapping[int, Cues], change: Change) -> dict[int, CueMatch]:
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


def cue_words_in(request: str, cues: Mapping[int, Cues]) -> dict[int, str]:
    """For each memory with a cue word that stands whole in the request, the longest such word."""
    lowered = request.lower()
    found = {}
    for rowid, one in cues.items():
        words = [word for word in one.words if _contains_whole_word(word.lower(), lowered)]
        if words:
            found[rowid] = max(words, key=len)
    return found


def _contains_whole_word(word: str, text: str) -> bool:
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


class Signals(NamedTuple):
    # The cosine between the change and the memory, and the memory's name and description.
    text: float = 0
    headline: float = 0
    # The same for the changed paths alone.
    paths_headline: float = 0
    # The memory names a changed path.
    mention: float = 0
    # What the change is for: how much it says, and its cosines.
    about_length: float = 0
    about_text: float = 0
    about_headline: float = 0
    # The memory's cues.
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
        self.about = self.vocabulary.of_text(change.about, SHORT_TEXT_PADDING)
        self.mentions = strongest_mentions(corpus, change.paths, folders=not lines)
        self.cue_matches = _match_cues(cues, change)
        self._files = max(len(change.paths), 1)
        self._size = (len(lines) + SMALLEST_CHANGE_CHARACTERS) / USUAL_CHANGE_CHARACTERS
        self._about_length = search_corpus.cosine(self.about, self.about)

    def candidates(self, excluded: Collection[int], most: int | None = None) -> list[int]:
        """The memories that are worth measuring, since there may be thousands."""
        estimates: defaultdict[int, float] = defaultdict(float)
        for vector in (self.whole, self.about):
            known = [word for word in vector if word in self.vocabulary.frequencies]
            known.sort(key=vector.__getitem__, reverse=True)
            for word in known[:MAX_PROBES]:
                for rowid in self._corpus.holders(word):
                    estimates[rowid] += vector[word]
        for rowid, mention in self.mentions.items():
            estimates[rowid] += mention.strength
        for rowid, match in self.cue_matches.items():
            estimates[rowid] += match.path_strength + len(match.words)
        found = [rowid for rowid in estimates if rowid not in excluded]
        found.sort(key=estimates.__getitem__, reverse=True)
        return found[: most or MAX_CANDIDATES]

    def measure(self, rowid: int) -> Signals:
        note = self._corpus.memory_vector(rowid)
        if self._is_chance(rowid, note):
            return Signals()
        mention = 0.0
        if rowid in self.mentions:
            mention = self.mentions[rowid].strength / math.sqrt(self._files)
        signals = Signals(
            text=self._damped_cosine(self.whole, note),
            headline=self.vocabulary.headline_cosine(self.whole, note),
            paths_headline=self.vocabulary.headline_cosine(self.paths, note),
            mention=mention,
            about_length=self._about_length,
            about_text=self._damped_cosine(self.about, note),
            about_headline=self.vocabulary.headline_cosine(self.about, note),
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

    def _is_chance(self, rowid: int, note: MemoryVector) -> bool:
        """One word in common, and nothing else, says nothing: `token.c` is not about OAuth."""
        if rowid in self.mentions or rowid in self.cue_matches or self.about:
            return False
        return len(self.whole.keys() & note.weights.keys()) < 2

    def _damped_cosine(self, vector: Vector, note: MemoryVector) -> float:
        words = max(len(note.weights), MIN_MEMORY_WORDS)
        damping: float = (words / USUAL_MEMORY_WORDS) ** LENGTH_POWER
        return sum(self.vocabulary.shares(vector, note).values()) / damping

    def _rarity_of_words(self, match: CueMatch) -> float:
        """Each cue word is as rare as the rarest of its parts."""
        total = 0.0
        for word in match.words:
            parts = self.vocabulary.of_text(word.word, SHORT_TEXT_PADDING)
            rarities = [self.vocabulary.rarities[part] for part in parts]
            total += max([*rarities, MIN_CUE_WORD_RARITY])
        return total

    def _tasks_cosine(self, cues: Cues) -> float:
        if not self.about:
            return 0.0
        chunks = Counter(terms.chunks(" ".join(cues.tasks)))
        if self.about.keys().isdisjoint(terms.count_words(chunks)):
            return 0.0  # This spares most memories a look-up of their words.
        return search_corpus.cosine(self.about, self.vocabulary.vector(chunks, SHORT_TEXT_PADDING))
