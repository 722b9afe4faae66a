"""The two steps of a search: by words while the mirror is locked, and by meaning afterwards."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lore_hooks.memories.memory import Memory
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.search import matching
from lore_hooks.search.matching import Fused, Results
from lore_hooks.search.query import parse
from lore_hooks.search.snippets import Snippet, snippet
from lore_hooks.semantic import similarity, vectors
from lore_hooks.util.errors import LoreError


class Hit(NamedTuple):
    """A memory that a search found."""

    memory: Memory
    score: float
    weak: bool
    # The beginnings of the words that the snippet looks for. A snippet is cut only when it is
    # asked for, because a page has room for only a few hits.
    prefixes: Sequence[str]
    # Whether a search by words alone would have missed it.
    is_by_meaning: bool = False

    @property
    def snippet(self) -> Snippet:
        return snippet(self.memory, self.prefixes)

    def extras(self) -> dict[str, object]:
        """Return the keys that JSON output adds to the memory's own."""
        extras = {"score": round(self.score, 3), "snippet": self.snippet.text, "weak": self.weak}
        if self.is_by_meaning:
            extras["match"] = "meaning"
        return extras


class SearchResult(NamedTuple):
    """One page of hits, best first."""

    hits: list[Hit]
    # The number of hits on all pages.
    total: int
    # Whether the search had no time to embed all the memories, so the caller may embed the rest.
    lacks_vectors: bool = False


class Request(NamedTuple):
    """A query, with its filters and the page that is wanted."""

    query: str
    page: slice
    kind: str | None
    source: str | None
    words_only: bool
    # Whether the memories are those of all projects.
    across_projects: bool = False


class WordMatches(NamedTuple):
    """The result of the first step, with all that the second needs from the mirror."""

    words: Results
    # The rowids that pass the filters, or None if there is no filter.
    allowed: set[int] | None
    needs_meaning: bool
    # The memories of the page, or all of them if meaning is needed.
    loaded: Mapping[int, Memory]


def search_words(project: Project, view: View, request: Request) -> WordMatches:
    """Rank the memories by the query's words, and decide whether meaning is needed too."""
    allowed = view.select(request.kind, request.source) if request.kind or request.source else None
    query = parse(request.query)
    words = matching.search(view, query, allowed)
    # A quoted phrase asks for those exact words, so meaning is not used.
    may_use_model = vectors.model_folder(project) and not request.words_only and not query.required
    if may_use_model and view.size and query.words and not matching.is_settled(words):
        return WordMatches(words, allowed, True, view.load())
    return WordMatches(words, allowed, False, view.load(words.rowids[request.page]))


def finish(project: Project, found: WordMatches, request: Request) -> SearchResult:
    """Rank by meaning too where it is needed, and return the requested page."""
    ranked: Results | Fused = found.words
    lacks_vectors = False
    folder = vectors.model_folder(project)
    if folder and found.needs_meaning:
        ranked, lacks_vectors = _with_meaning(project, folder, found, request)
    for word, guesses in found.words.guesses.items():
        # Completing an unfinished word is no surprise, but correcting one is.
        if not guesses[0].startswith(word):
            project.warn(f'no memory has "{word}", so it was taken for "{guesses[0]}"')

    with_words = set(found.words.rowids)
    hits = []
    for rowid in ranked.rowids[request.page]:
        hit = Hit(
            found.loaded[rowid],
            ranked.scores[rowid],
            weak=rowid in ranked.weak,
            prefixes=found.words.prefixes,
            is_by_meaning=rowid not in with_words,
        )
        hits.append(hit)
    return SearchResult(hits, len(ranked.rowids), lacks_vectors)


def _with_meaning(
    project: Project, folder: Path, found: WordMatches, request: Request
) -> tuple[Results | Fused, bool]:
    """Return the ranking by both words and meaning, and whether memories are left to embed."""
    memories = list(found.loaded.values())
    lacks_vectors = False
    try:
        if request.across_projects:
            by_digest = similarity.cosines_across_projects(project, folder, memories, request.query)
        else:
            by_digest, lacks_vectors = similarity.cosines(project, folder, memories, request.query)
    except LoreError as error:
        project.warn(f"only words were searched: {error}")
        return found.words, False
    cosines = {
        rowid: by_digest[memory.digest]
        for rowid, memory in found.loaded.items()
        if memory.digest in by_digest
    }
    return matching.fuse(found.words, cosines, found.allowed), lacks_vectors
