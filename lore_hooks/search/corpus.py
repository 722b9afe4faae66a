"""What ranking needs to know about a project's memories. The mirror provides it."""

from collections.abc import Collection
from typing import Protocol


class Corpus(Protocol):
    """A memory goes by its rowid here."""

    size: int

    def select(self, kind: str | None, source: str | None = None) -> set[int]:
        """The memories of one type and one source. None stands for any."""

    def frequencies(self, words: Collection[str]) -> dict[str, int]:
        """How many memories hold each of these words, for those that any does."""

    def beginning_with(self, prefix: str) -> dict[str, int]:
        """The same, for the words that begin so."""

    def bm25(
        self, phrase: str, field_weights: tuple[int, int, int], *, prefix: bool = False
    ) -> list[tuple[int, float]]:
        """FTS5's score of each match, where lower is better."""

    def holding_exactly(self, phrase: str) -> set[int]:
        """The memories with these very words in a row, and not just other forms of them."""

    def holders(self, word: str) -> list[int]:
        """The memories that hold this very word."""

    def word_weights(self, rowid: int) -> dict[str, str]:
        """A memory's words, each with its weight in thousandths."""

    def mentions_of(self, file_name: str) -> list[tuple[int, str]]:
        """The paths that end in this name, each with the memory that names it."""

    def mentions_below(self, folder: str) -> list[tuple[int, str]]:
        """The same, for the paths inside a folder."""
