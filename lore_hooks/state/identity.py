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


def find(layout: Layout) -> Identity:
    """Writes nothing, and gives the same id whether or not `record` is called."""
    recorded = _read(layout.common_dir)
    if recorded and recorded.common_dir == layout.common_dir:
        return Identity(recorded.id, is_recorded=True)
    known = projects.read()
    if recorded and not _is_copy(recorded, known):
        return Identity(recorded.id, has_moved=True)
    for project in reversed(known):
        if project.root == layout.root:
            return Identity(project.id)
    return Identity(_new_id(layout, known))


def _is_copy(recorded: _Record, known: list[projects.Known]) -> bool:
    """Whether the id is still in use in another place."""
    places = [recorded.common_dir]
    for project in known:
        if project.id == recorded.id and "\0" not in project.root:
            places.append(find_layout(project.root).common_dir or "")
    return any(_read(place) == _Record(recorded.id, place) for place in places)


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
    if identity.has_moved or (has_memories and not projects.has(identity.id)):
        projects.put(projects.Known(identity.id, layout.root))
    if layout.common_dir and not identity.is_recorded:
        place = spelling.to_text(layout.common_dir)
        table = {"version": VERSION, "id": identity.id, "common_dir": place}
        _tables.add(layout.common_dir, "identity", table)
