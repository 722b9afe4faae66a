"""Find a note in the history by its name, and one of its versions by digest or time."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.history import versions
from lore_hooks.history.versions import DELETED, Version
from lore_hooks.memories import memory, parser
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import encoding, when
from lore_hooks.util.errors import LoreError

MIN_DIGEST = 4


def as_memory(version: Version) -> Memory:
    """Without its body."""
    return Memory(
        id=version.id,
        project_path="",
        source_tool=version.prefix[:-1].partition("@")[0],
        name=version.name,
        description=version.description,
        memory_type=version.kind,
        content="",
        file_path=os.fsdecode(version.file_name),
        modified=version.modified,
        branch=None,
        digest=version.digest,
    )


def whole(project: Project, db: sqlite3.Connection, version: Version) -> Memory:
    source = encoding.readable(versions.data(db, version))
    found = as_memory(version)._replace(project_path=project.layout.root, content=source)
    for store in agents.find_stores(project):
        if store.prefix == version.prefix:
            found = found._replace(file_path=str(store.folder / found.file_path))
    with suppress(ValueError):
        note = parser.parse(version.key, source)
        if note and not version.is_index:
            return found._replace(description=note.description, content=note.content)
    return found


def id_among(memories: Sequence[Memory], name: str) -> str:
    """The shared store's file of that name wins, so that an undo hint is never ambiguous."""
    if any(one.id == shared.PREFIX + name for one in memories):
        return shared.PREFIX + name
    return memory.named(memories, name).id


def named(db: sqlite3.Connection, name: str, source: str | None = None) -> list[Version]:
    """The note's rows, oldest first. It may be a deleted one."""
    known = [as_memory(one) for one in versions.latest_of_each(db)]
    known = [one for one in known if source in (None, one.source_tool)]
    return versions.of(db, id_among(known, name))


def at(rows: Sequence[Version], wanted: str) -> Version:
    """The text that `wanted`, a version or a time, stands for."""
    texts = [one for one in rows if one.change != DELETED]
    for one in reversed(texts):
        if len(wanted) >= MIN_DIGEST and one.digest.startswith(wanted.lower()):
            return one
    memory_id = rows[0].id
    advice = f"`lore log {memory_id}` lists the versions."
    try:
        moment = when.end(wanted)
    except LoreError:
        problem = f"{wanted!r} is neither a version of {memory_id} nor a time ({when.EXAMPLES})"
        raise LoreError(f"{problem}. {advice}") from None
    earlier = [one for one in rows if one.time <= moment]
    if not earlier:
        raise LoreError(f"no version of {memory_id} is that old. {advice}")
    # At a time when it was deleted, this is the text that it had last.
    return earlier[-1]
