"""The two steps of a search: by words while the mirror is held, and by meaning after it."""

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
    memory: Memory
    score: float
    weak: bool
    # The beginnings of the words that the snippet looks for. A snippet is cut only when it is
    # asked for, because a page has room for only a few hits.
    prefixes: Sequence[str]
    # A search by words would not have found it.
    is_by_meaning: bool = False

    @property
    def snippet(self) -> "Snippet":
        return snippet(self.memory, self.prefixes)

    def extras(self) -> dict[str, object]:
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
    query: str
    page: slice
    kind: str | None
    source: str | None
    words_only: bool
    # Whether the memories are those of all projects.
    everywhere: bool = False


class Found(NamedTuple):
    words: "Results"
    allowed: set[int] | None
    needs_meaning: bool
    # The memories of the page, or all of them if meaning is needed.
    loaded: Mapping[int, Memory]


def by_words(project: Project, view: "View", request: Request) -> Found:
    allowed = None
    if request.kind or request.source:
        allowed = view.select(request.kind, request.source)
    query = parse(request.query)
    words = matching.search(view, query, allowed)
    # A quotation asks for those very words.
    may_use_model = vectors.model_folder(project) and not request.words_only and not query.required
    if may_use_model and view.size and query.words and not matching.is_settled(words):
        return Found(words, allowed, True, view.load())
    return Found(words, allowed, False, view.load(words.rowids[request.page]))


def finish(project: Project, found: Found, request: Request) -> SearchResult:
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
    project: Project, folder: Path, found: Found, request: Request
) -> tuple[Results | Fused, bool]:
    memories = list(found.loaded.values())
    lacks_vectors = False
    try:
        if request.everywhere:
            by_digest = similarity.cosines_across_projects(project, folder, memories, request.query)
        else:
            by_digest, lacks_vectors = similarity.cosines(project, folder, memories, request.query)
    except LoreError as error:
        project.warn(f"only words were searched: {error}")
        return found.words, False
    cosines = {}
    for rowid, memory in found.loaded.items():
        if memory.digest in by_digest:
            cosines[rowid] = by_digest[memory.digest]
    return matching.fuse(found.words, cosines, found.allowed), lacks_vectors
