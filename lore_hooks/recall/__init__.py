"""The one interface that front ends read through. Every read refreshes the mirror first."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from lore_hooks import agents, masking
from lore_hooks.history import database
from lore_hooks.history.database import History
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.pointers import Wording
from lore_hooks.mirror.refresh import Report
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.recall import hits, refreshing
from lore_hooks.recall.refreshing import survey_stores as survey_stores
from lore_hooks.search import agent_thresholds, relevance
from lore_hooks.search.change import Change
from lore_hooks.search.relevance import Ranked
from lore_hooks.state import cues, marks

DEFAULT_RELEVANT = 3


class Relevant(NamedTuple):
    """A memory that bears on a change, and why."""

    memory: Memory
    score: float
    reason: str
    # The path or the words that the reason names.
    evidence: str
    # Whether the paths in its frontmatter match.
    is_pinned: bool
    # Whether there is exact evidence, which no score can overrule.
    is_exact: bool
    # An agent is also told of memories that are only possible.
    is_likely: bool

    def extras(self) -> dict[str, object]:
        """Return the keys that JSON output adds to the memory's own."""
        return {"score": round(self.score, 3), "reason": self.reason}


class Overview(NamedTuple):
    """All of a project's memories, and what else a summary of them needs."""

    memories: list[Memory]
    relevant: list[Relevant]
    muted_ids: set[str]
    # The index line of each memory that is no newer than its line, by id.
    wordings: dict[str, Wording]


def memories(
    project: Project,
    kind: str | None = None,
    source: str | None = None,
    *,
    bodies: bool = True,
    sections: bool = False,
) -> list[Memory]:
    """Return the project's memories, sorted by source and then by name.

    With `sections`, each section of an index is among them, beside the whole index.
    """

    def read(view: View) -> list[Memory]:
        found = view.load(view.select(kind, source), bodies=bodies).values()
        return sorted((one for one in found if sections or not one.is_section), key=_order)

    return refreshing.read(project, read) or []


def search(
    project: Project,
    query: str,
    limit: int,
    offset: int = 0,
    kind: str | None = None,
    source: str | None = None,
    *,
    words_only: bool = False,
) -> hits.SearchResult:
    """Return one page of the memories that match a query, best first."""
    request = hits.Request(query, slice(offset, offset + limit), kind, source, words_only)
    found = refreshing.read(project, lambda view: hits.search_words(project, view, request))
    return hits.finish(project, found, request) if found else hits.SearchResult([], 0)


def drop_old_vectors(project: Project) -> None:
    """Delete the vectors of texts that are gone, as some may be after a long run of embedding."""
    refreshing.prune_vectors(project, survey_stores(project))


def relevant(
    project: Project,
    change: Callable[[], Change],
    source: str | None = None,
    *,
    bodies: bool = True,
) -> list[Relevant]:
    """Return the memories to know about before making a change, best first.

    `change` is called only if the project has memories.
    """
    found = (
        refreshing.read(project, lambda view: relevant_in_view(project, view, change, bodies)) or []
    )
    return [one for one in found if source in (None, one.memory.source_tool)]


def candidates(project: Project, change: Change, limit: int) -> list[Relevant]:
    """Return the best memories for a change, however low they score, for a model to judge."""
    rank = partial(relevance.rank, min_score=-math.inf)
    found = refreshing.read(
        project,
        lambda view: relevant_in_view(project, view, lambda: change, bodies=True, rank=rank),
    )
    return [one for one in found or [] if not one.memory.is_superseded][:limit]


def in_conversation(
    project: Project, change: Change, *, is_prompt: bool = False
) -> list[Relevant] | None:
    """Return the memories to show an agent at one event, best first.

    Return None if the project has no memories at all.
    """

    def read(view: View) -> list[Relevant] | None:
        if not view.size:
            return None
        rank = agent_thresholds.after_prompt if is_prompt else agent_thresholds.after_tool
        return relevant_in_view(project, view, lambda: change, bodies=True, rank=rank)

    return refreshing.read(project, read)


def reminder_count(found: Sequence[Relevant]) -> int:
    """Return how many to show: the default, or the number of pinned memories if that is more."""
    return max(DEFAULT_RELEVANT, sum(one.is_pinned for one in found))


def overview(
    project: Project,
    change: Callable[[], Change] = Change,
    *,
    bodies: bool = False,
    sections: bool = False,
) -> Overview:
    """Return what `memories` and `relevant` would, from a single refresh."""

    def read(view: View) -> Overview:
        loaded = view.load(bodies=bodies)
        listed = [one for one in loaded.values() if sections or not one.is_section]
        muted = view.rowids(marks.muted_ids(project.id)).values()
        return Overview(
            sorted(listed, key=_order),
            relevant_in_view(project, view, change, bodies),
            {loaded[rowid].id for rowid in muted},
            {loaded[rowid].id: wording for rowid, wording in view.current_wordings().items()},
        )

    return refreshing.read(project, read) or Overview([], [], set(), {})


def refresh(project: Project) -> Report:
    """Bring the history and the caches up to date, and return what changed."""
    _, report = refreshing.refresh_and_read(project, lambda view: None)
    return report


def history(project: Project) -> AbstractContextManager[History]:
    """Return the up-to-date history, to use in a `with` block that keeps other writers out."""

    # Files that no survey covers may have gone since the last refresh.
    database.mark_out_of_date(project)
    refresh(project)
    if not project.settings.history_days:
        project.warn("the history is off. `lore config set history.days 90` turns it on.")
    return database.opened(project) if database.exists(project) else database.empty()


def _order(memory: Memory) -> tuple[int, str, str]:
    return agents.SOURCES.index(memory.source_tool), memory.name.casefold(), memory.id


def relevant_in_view(
    project: Project,
    view: View,
    get_change: Callable[[], Change],
    bodies: bool,
    rank: Callable[..., list[Ranked]] | None = None,
) -> list[Relevant]:
    """Return what `relevant` does, for a caller that reads more from the same refresh."""
    if not view.size:
        return []
    change = get_change()
    if not change.paths and not change.edits and not change.about:
        return []

    written = cues.read(project.id)
    cues_by_rowid = {rowid: written[memory_id] for memory_id, rowid in view.rowids(written).items()}
    muted = view.rowids(marks.muted_ids(project.id)).values()
    rank = rank or relevance.rank
    results = rank(view, change, cues_by_rowid, muted)
    loaded = view.load([result.rowid for result in results], bodies=bodies)
    changed = {os.path.join(project.layout.top, path) for path in change.paths}
    found = []
    for result in results:
        memory = loaded[result.rowid]
        # Whoever commits a tracked memory has no need to be reminded of it.
        if os.path.realpath(memory.file_path) not in changed:
            reason, evidence = result.reason
            if project.masked:
                # Both quote the change, which the mirror has not masked.
                reason, evidence = masking.mask(reason), masking.mask(evidence)
            flags = result.is_pinned, result.is_exact, result.is_likely
            found.append(Relevant(memory, result.score, reason, evidence, *flags))
    return found
