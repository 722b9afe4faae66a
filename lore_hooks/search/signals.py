"""Measure how a change and a note bear on each other. `relevance` weighs the measures."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from lore_hooks.git.change import Change
from lore_hooks.search import cue_matches, mentions, terms, vectors
from lore_hooks.search.corpus import Corpus
from lore_hooks.search.cue_matches import NO_MATCH, CueMatch
from lore_hooks.search.vectors import NoteVector, Vector, Vocabulary
from lore_hooks.state.cues import Cues

# How many times a word of a changed path counts, beside the words of the changed lines.
PATH_WORD_REPEATS = 3
CHANGE_PADDING = 10
SHORT_TEXT_PADDING = 2
# A long note resembles many changes, so its similarity falls by this power of its length.
LENGTH_POWER = 0.1
USUAL_NOTE_WORDS = 150
SHORTEST_NOTE_WORDS = 30
# A cue is met by chance more often in a large change, so it counts for less by this power.
SIZE_POWER = 0.25
USUAL_CHANGE_CHARACTERS = 4000
SMALLEST_CHANGE_CHARACTERS = 200
LEAST_CUE_WORD_RARITY = 0.3

MAX_PROBES = 50
MAX_CANDIDATES = 150


class Signals(NamedTuple):
    # The cosine between the change and the note, and the note's name and description.
    text: float = 0
    headline: float = 0
    # The same for the changed paths alone.
    paths_headline: float = 0
    # The note names a changed path.
    mention: float = 0
    # What the change is for: how much it says, and its cosines.
    about_length: float = 0
    about_text: float = 0
    about_headline: float = 0
    # The note's cues.
    cue_path: float = 0
    cue_words: float = 0
    cue_words_in_file: float = 0
    cue_tasks: float = 0
    not_specific: float = 0


class Comparison:
    """One change, ready to be compared with any note."""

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
        self.mentions = mentions.strongest(corpus, change.paths, folders=not lines)
        self.cue_matches = cue_matches.find(cues, change)
        self._files = max(len(change.paths), 1)
        self._size = (len(lines) + SMALLEST_CHANGE_CHARACTERS) / USUAL_CHANGE_CHARACTERS
        self._about_length = vectors.cosine(self.about, self.about)

    def candidates(self, excluded: Collection[int], most: int | None = None) -> list[int]:
        """The notes that are worth measuring, since there may be thousands."""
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
        note = self._corpus.note_vector(rowid)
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

    def _is_chance(self, rowid: int, note: NoteVector) -> bool:
        """One word in common, and nothing else, says nothing: `token.c` is not about OAuth."""
        if rowid in self.mentions or rowid in self.cue_matches or self.about:
            return False
        return len(self.whole.keys() & note.weights.keys()) < 2

    def _damped_cosine(self, vector: Vector, note: NoteVector) -> float:
        words = max(len(note.weights), SHORTEST_NOTE_WORDS)
        damping: float = (words / USUAL_NOTE_WORDS) ** LENGTH_POWER
        return sum(self.vocabulary.shares(vector, note).values()) / damping

    def _rarity_of_words(self, match: CueMatch) -> float:
        """Each cue word is as rare as the rarest of its parts."""
        total = 0.0
        for word in match.words:
            parts = self.vocabulary.of_text(word.word, SHORT_TEXT_PADDING)
            rarities = [self.vocabulary.rarities[part] for part in parts]
            total += max([*rarities, LEAST_CUE_WORD_RARITY])
        return total

    def _tasks_cosine(self, cues: Cues) -> float:
        if not self.about:
            return 0.0
        chunks = Counter(terms.chunks(" ".join(cues.tasks)))
        if self.about.keys().isdisjoint(terms.counts(chunks)):
            return 0.0  # This spares most notes a look-up of their words.
        return vectors.cosine(self.about, self.vocabulary.vector(chunks, SHORT_TEXT_PADDING))
