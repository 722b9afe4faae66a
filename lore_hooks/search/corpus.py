"""What ranking needs to know about a project's memories. The mirror provides it."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from lore_hooks.search.vectors import NoteVector


class Corpus(Protocol):
    """The memories of one project, each identified by its rowid."""

    size: int

    def select(self, kind: str | None, source: str | None = None) -> set[int]:
        """The memories of one type and one source. None means any type or any source."""

    def frequencies(self, words: Collection[str]) -> dict[str, int]:
        """How many memories contain each of these words. Words that none has are left out."""

    def beginning_with(self, prefix: str) -> dict[str, int]:
        """The words that begin with `prefix`, and how many memories contain each."""

    def spelled(self, keys: Collection[str], *, english: bool = False) -> list[str]:
        """The words with one of these `languages.key`s.

        `english` asks for those of English memories instead, of which only the long ones and
        those with "ae", "oe" or "ue" are known.
        """

    def containing(self, part: str, *, english: bool = False) -> list[str]:
        """Like `spelled`, but the words whose key has `part` in it."""

    def not_english(self) -> set[int]:
        """The memories that do not seem to be written in English."""

    def stems(self, words: Sequence[str]) -> dict[str, str]:
        """The stem that the full-text index reduces each of these words to."""

    def bm25(
        self, phrase: str, field_weights: tuple[int, int, int], *, prefix: bool = False
    ) -> list[tuple[int, float]]:
        """The rowid and FTS5's score of each memory that matches. A lower score is better."""

    def with_exact_phrase(self, phrase: str) -> set[int]:
        """The memories that have these words in a row, spelled exactly like this."""

    def holders(self, word: str) -> list[int]:
        """The memories that contain this word, spelled exactly like this."""

    def note_vector(self, rowid: int) -> "NoteVector":
        """A memory's words and their weights."""

    def listed_paths(self) -> list[tuple[int, str]]:
        """The rowid and the glob for each entry under `paths` in a memory's frontmatter."""

    def mentions_of(self, file_name: str) -> list[tuple[int, str]]:
        """The rowid and the path for each mention of a path that ends in this name."""

    def mentions_below(self, folder: str) -> list[tuple[int, str]]:
        """The rowid and the path for each mention of a path inside this folder."""
