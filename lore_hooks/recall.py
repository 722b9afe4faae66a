"""The one interface that front ends read through. Every read refreshes the mirror first.

The mirror is imported only once there are files to read, so a hook in a repository without
memories never loads SQLite.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from lore_hooks.agents import sources
from lore_hooks.agents.claude_code import own_store
from lore_hooks.git.change import Change
from lore_hooks.memories import scanner
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.store import Store
from lore_hooks.mirror import location
from lore_hooks.project import Project
from lore_hooks.state import branches, tables
from lore_hooks.util import spelling
from lore_hooks.util.errors import LoreError

if TYPE_CHECKING:
    from sqlite3 import Connection

    from lore_hooks.mirror.view import View
    from lore_hooks.search.snippets import Snippet

DEFAULT_RELEVANT = 3

T = TypeVar("T")


class Hit(NamedTuple):
    memory: Memory
    score: float
    weak: bool
    # What the snippet looks for. It is cut on demand, as a page has room for only a few hits.
    roots: Sequence[str]

    @property
    def snippet(self) -> "Snippet":
        from lore_hooks.search.snippets import snippet

        return snippet(self.memory, self.roots)

    def extras(self) -> dict[str, object]:
        return {"score": round(self.score, 3), "snippet": self.snippet.text, "weak": self.weak}


class Relevant(NamedTuple):
    memory: Memory
    score: float
    reason: str
    # The path or the words that the reason names.
    evidence: str

    def extras(self) -> dict[str, object]:
        return {"score": round(self.score, 3), "reason": self.reason}


def memories(project: Project, kind: str | None = None, source: str | None = None) -> list[Memory]:
    """Sorted by source, and by name within each."""

    def read(view: "View") -> list[Memory]:
        return sorted(view.load(view.select(kind, source)).values(), key=_order)

    return _read(project, read) or []


def search(
    project: Project,
    query: str,
    limit: int,
    offset: int = 0,
    kind: str | None = None,
    source: str | None = None,
) -> tuple[list[Hit], int]:
    """One page of hits, best first, and how many there are in all."""

    def read(view: "View") -> tuple[list[Hit], int]:
        from lore_hooks.search import query as queries
        from lore_hooks.search import snippets
        from lore_hooks.search.matching import search

        allowed = view.select(kind, source) if kind or source else None
        ranked, stand_ins = search(view, queries.parse(query), allowed)
        for word, others in stand_ins.items():
            if others and not others[0].startswith(word):
                project.warn(f'no memory has "{word}", so it was taken for "{others[0]}"')
        words = [word for typed, others in stand_ins.items() for word in (typed, *others)]
        page, roots = ranked[offset : offset + limit], snippets.roots(words)
        found = view.load([rowid for rowid, _, _ in page])
        return [Hit(found[rowid], score, weak, roots) for rowid, score, weak in page], len(ranked)

    return _read(project, read) or ([], 0)


def relevant(
    project: Project, change: Callable[[], Change], source: str | None = None
) -> list[Relevant]:
    """The memories to know about before making a change, best first."""
    found = _read(project, lambda view: _relevant(project, view, change)) or []
    return [one for one in found if source in (None, one.memory.source_tool)]


def overview(project: Project, change: Callable[[], Change]) -> tuple[list[Memory], list[Relevant]]:
    """`memories` and `relevant` from one refresh."""

    def read(view: "View") -> tuple[list[Memory], list[Relevant]]:
        return sorted(view.load().values(), key=_order), _relevant(project, view, change)

    return _read(project, read) or ([], [])


def refresh(project: Project) -> None:
    _read(project, lambda view: None)


def _order(memory: Memory) -> tuple[int, str, str]:
    return sources.NAMES.index(memory.source_tool), memory.name.casefold(), memory.id


def _relevant(project: Project, view: "View", get_change: Callable[[], Change]) -> list[Relevant]:
    from lore_hooks.search.relevance import rank

    if not view.size:
        return []
    change = get_change()
    results = rank(view, change)
    found = view.load([result.rowid for result in results])
    # Whoever commits a tracked memory has no need to be reminded of it.
    changed = {os.path.join(project.layout.top, path) for path in change.paths}
    return [
        Relevant(found[result.rowid], result.score, result.reason, result.evidence)
        for result in results
        if os.path.realpath(found[result.rowid].file_path) not in changed
    ]


def _scan(project: Project, stores: Sequence[Store]) -> list[scanner.File]:
    found: list[scanner.File] = []
    for store in stores:
        try:
            files = scanner.scan(store, project.warn)
        except LoreError as error:
            if store.prefix == own_store.PREFIX:
                raise
            project.warn(str(error))  # Another agent's clutter must not hide the rest.
            continue
        if files and store.prefix == own_store.PREFIX:
            _remember_store(project, store)
        # A setting can name a folder that lies in another store.
        listed = {file.path for file in found}
        found += [file for file in files if file.path not in listed] if listed else files
    return found


def _remember_store(project: Project, store: Store) -> None:
    """So that `lore doctor` can find it again if Claude Code is pointed elsewhere."""
    folder = spelling.to_text(str(store.folder))
    if folder not in tables.read(project.layout.common_dir, "stores"):
        tables.add(
            project.layout.common_dir, "stores", {folder: spelling.to_text(project.layout.root)}
        )


def _read(project: Project, read: Callable[["View"], T]) -> T | None:
    """None if there are no files at all."""
    found = _scan(project, sources.find_stores(project))
    path = location.path_for(project.root)
    for checkout in project.checkouts:
        if not os.path.exists(checkout):  # The repository has moved, and left its mirror behind.
            location.discard(location.path_for(Path(checkout)))
    if not found:
        location.discard(path)
        return None
    from lore_hooks.mirror import database, older, view
    from lore_hooks.mirror.refresh import refresh

    def work(db: "Connection") -> T:
        owns = cache(lambda folder: project.owns(spelling.to_path(folder)))
        for problem in refresh(db, found, owns, in_hook=project.in_hook):
            project.warn(problem)
        older.discard_outdated(db, path)
        known = branches.known(project)
        if project.layout.common_dir and (pending := view.origins(db, known)):
            known |= branches.look_up(project, pending)
        size = view.count(db)
        bodies = not project.in_hook
        return read(view.View(db, project.layout.root, known, project.masked, size, bodies))

    return database.use(path, work, in_hook=project.in_hook)
