"""The MCP tools that read. A tool's docstring is what tells a model when to use it."""

import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lore_hooks import recall
from lore_hooks.memories import memory
from lore_hooks.project import Project, open_project
from lore_hooks.recall import brief, staleness
from lore_hooks.search import git_changes
from lore_hooks.semantic import vectors
from lore_hooks.semantic.similarity import Embeddings
from lore_hooks.server import paging
from lore_hooks.server.roots import Roots, project_for
from lore_hooks.util.errors import LoreError

# Models fill unused arguments with null, so every optional one accepts it.
ProjectPath = Annotated[
    str | None, Field(description="A folder in another project. Leave it out for this one.")
]
Offset = Annotated[int | None, Field(ge=0, description="The previous result's next_offset.")]
Limit = Annotated[int | None, Field(ge=1, description="The most results to return.")]

DEFAULT_HITS = 20
# This many of a search's best hits get their bodies before further rows are listed.
BEST_HITS = 3

# This is held while the background thread runs.
_EMBEDDING_LOCK = threading.Lock()


def lore_brief(roots: Roots, project_path: ProjectPath = None) -> str:
    """Use first when you start or resume work in this repository. Returns one page that says what
    was being done on this branch, where work stopped, what is next, and the user's standing rules.
    """
    project = project_for(project_path, roots)
    return brief.compose(project).markdown()


def lore_get_memories(roots: Roots, project_path: ProjectPath = None, offset: Offset = 0) -> str:
    """Use when asked what has been saved about this repository, or to get an overview. Returns
    the memories that coding agents have kept, in full and in pages, the user's corrections first.
    """
    project = project_for(project_path, roots)
    return paging.page_of_whole_memories(project, recall.memories(project), offset or 0)


def memory_list(roots: Roots, project_path: ProjectPath = None, offset: Offset = 0) -> str:
    """Use at the start of a task to see which memories exist about this repository. Lists every
    memory's id and description, without bodies."""
    offset = offset or 0
    project = project_for(project_path, roots)
    memories = recall.memories(project)
    rows = [paging.Row(one) for one in memories[offset:]]
    return paging.page(project, rows, len(memories), offset, bodies=False)


def lore_search_memories(
    roots: Roots,
    query: Annotated[str, Field(description='A question, words, a path or "an exact phrase".')],
    project_path: ProjectPath = None,
    limit: Limit = DEFAULT_HITS,
    offset: Offset = 0,
) -> str:
    """Use before you decide, debug or ask the user something that may have come up before.
    Searches the memories about this repository, best first. A hit marked weak matches little of the
    query: do not take it for an answer without reading it."""
    if not query.strip():
        raise LoreError("the query is empty. Give some words, or use memory_list to see all.")
    project = project_for(project_path, roots)
    hits, total, lacks_vectors = recall.search(project, query, limit or DEFAULT_HITS, offset or 0)
    if lacks_vectors:
        _embed_in_background(project)
    rows = [paging.Row(hit.memory, cache(hit.extras)) for hit in hits]
    return paging.page(project, rows, total, offset or 0, query=query, best=BEST_HITS)


def lore_relevant_memories(
    roots: Roots,
    paths: Annotated[list[str] | None, Field(description="Files you will change.")] = None,
    about: Annotated[str | None, Field(description="What the change is for.")] = None,
    project_path: ProjectPath = None,
    limit: Limit = None,
    offset: Offset = 0,
) -> str:
    """Use before you edit files or commit. Returns the memories to know about before touching these
    paths, each with a reason. Without paths it uses the staged change, or else the unstaged one,
    or else the branch's; `used` says which."""
    project = project_for(project_path, roots)
    change, used = git_changes.choose(project, paths or [], about=about or "")
    found = recall.relevant(project, lambda: change)
    offset = offset or 0
    limit = limit or recall.reminder_count(found)
    shown = found[offset : offset + limit]
    outdated = staleness.reasons(project, [one.memory for one in shown])
    rows = []
    for one in shown:
        extras = one.extras() | _outdated_extras(project, outdated.get(one.memory.id))
        rows.append(paging.Row(one.memory, extras.copy))
    return paging.page(project, rows, len(found), offset, used=used)


def memory_read(
    roots: Roots,
    name: Annotated[str, Field(description="The memory's id, file stem or name.")],
    project_path: ProjectPath = None,
    offset: Offset = 0,
) -> str:
    """Use when a memory in the index, a list or a search bears on your task. Returns its whole
    text, its age, the branch it was written on and the memories it references. A long one comes
    in pages."""
    project = project_for(project_path, roots)
    memories = recall.memories(project, sections=True)
    found = memory.named(memories, name)
    references = [one.id for one in memory.references(found, memories)]
    extras: paging.Json = {"age_days": max(0, int(time.time() - found.modified) // 86400)}
    extras |= _outdated_extras(project, staleness.reasons(project, [found]).get(found.id))
    room = paging.max_bytes(project) // 5
    kept: list[str] = []
    for reference in references:
        if paging.json_size([*kept, reference]) >= room:
            break
        kept.append(reference)
    extras["links"] = kept
    if len(kept) < len(references):
        extras["links_omitted"] = len(references) - len(kept)
    return paging.page_of_content(project, found, extras, offset or 0)


TOOLS = (
    lore_brief,
    lore_get_memories,
    lore_search_memories,
    lore_relevant_memories,
    memory_list,
    memory_read,
)


def _outdated_extras(project: Project, reason: str | None) -> paging.Json:
    """Return the key for a memory that may be out of date, cut to a tenth of a page."""
    room = paging.max_bytes(project) // 10
    if reason and paging.json_size(reason) > room:
        reason = paging.longest_prefix(reason, lambda part: paging.json_size(part + "…") <= room)
        reason += "…"
    return staleness.extras(reason)


def _embed_in_background(project: Project) -> None:
    """Start a thread that embeds the memories that a search had no time for."""
    folder = vectors.model_folder(project)
    if folder and _EMBEDDING_LOCK.acquire(blocking=False):
        arguments = [project.layout.start, folder]
        threading.Thread(target=_embed_all, args=arguments, daemon=True).start()


def _embed_all(start: str, folder: Path) -> None:
    try:
        # The next search will meet the same error, and report it.
        with suppress(LoreError, OSError):
            project = open_project(start)
            for _ in Embeddings(
                project, folder, recall.memories(project, sections=True)
            ).catch_up():
                pass
            recall.drop_old_vectors(project)
    finally:
        _EMBEDDING_LOCK.release()
