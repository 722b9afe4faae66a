"""A project's one id, which names its mirror and all that lore keeps for it.

The id is in `.git/lore/`, so it moves with the repository and serves every worktree. It is also
in the list of projects, which gives it back to a fresh clone at the same path.
"""

import os
from typing import NamedTuple

from lore_hooks.git.layout import Layout, find_layout
from lore_hooks.state import _tables, projects
from lore_hooks.util import spelling, text

VERSION = "1"


class Identity(NamedTuple):
    id: str
    # Whether `.git/lore/` holds this id already, and for the place where it is now.
    is_recorded: bool = False
    # Whether the list of projects has it, and whether under a root that it has left.
    is_listed: bool = False
    has_moved: bool = False


class _Record(NamedTuple):
    id: str
    # Where the common git directory was when the record was written.
    common_dir: str


def _read(common_dir: str | None) -> _Record | None:
    table = _tables.read(common_dir, "identity")
    if not projects.is_id(table.get("id")):
        return None
    return _Record(table["id"], spelling.to_path(table.get("common_dir", "")))


def _is_still_at(common_dir: str, project_id: str) -> bool:
    found = _read(common_dir)
    if not found:
        return False
    return found.id == project_id and spelling.same(found.common_dir, common_dir)


def find(layout: Layout) -> Identity:
    """Writes nothing, and gives the same id whether or not `record` is called."""
    recorded = _read(layout.common_dir)
    if recorded:
        listed_root = projects.root_of(recorded.id, layout.root)
        # Where the id was last seen, if that is not here.
        elsewhere = {recorded.common_dir}
        if listed_root and not spelling.same(listed_root, layout.root):
            elsewhere.add(find_layout(listed_root).common_dir or "")
        here = layout.common_dir or ""
        elsewhere = {place for place in elsewhere if not spelling.same(place, here)}
        is_copy = any(_is_still_at(place, recorded.id) for place in elsewhere)
        if not is_copy:
            is_recorded = spelling.same(recorded.common_dir, here)
            return Identity(recorded.id, is_recorded, bool(listed_root), bool(elsewhere))
    known = projects.read()
    for project in reversed(known):
        if spelling.same(project.root, layout.root):
            return Identity(project.id, is_listed=True)
    return Identity(_new_id(layout, known))


def _new_id(layout: Layout, known: list[projects.Known]) -> str:
    """Not random, so that it is the same each time where it cannot be recorded."""
    seed = os.fsencode(layout.root)
    if layout.common_dir:
        # A repository that has moved away from this path took its inode along.
        seed += b"\0%d" % os.stat(layout.common_dir).st_ino
    taken = {project.id for project in known}
    project_id = text.digest(seed)
    while project_id in taken:
        project_id = text.digest(project_id)
    return project_id


def record(layout: Layout, identity: Identity, *, has_memories: bool) -> None:
    """A project joins the list once it has memories, or has to be told from its copies."""
    if identity.has_moved or (has_memories and not identity.is_listed):
        projects.put(projects.Known(identity.id, layout.root))
    if layout.common_dir and not identity.is_recorded:
        place = spelling.to_text(layout.common_dir)
        table = {"version": VERSION, "id": identity.id, "common_dir": place}
        _tables.add(layout.common_dir, "identity", table)
