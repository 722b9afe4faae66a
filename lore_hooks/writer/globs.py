"""The globs that a user gives for a note, as they go into its frontmatter."""

import os
from collections.abc import Sequence

from lore_hooks.memories.note_paths import MAX_GLOBS, MAX_LENGTH
from lore_hooks.project import Project
from lore_hooks.util import spelling, system
from lore_hooks.util.errors import LoreError


def checked(project: Project, given: Sequence[str]) -> tuple[str, ...]:
    """Each from the repository's root, once. Blank ones are dropped."""
    found = [_from_root(project, glob.strip()) for glob in given if glob.strip()]
    globs = tuple(dict.fromkeys(found))
    if len(globs) > MAX_GLOBS:
        raise LoreError(f"a memory takes at most {MAX_GLOBS} paths. Use wider globs.")
    return globs


def _from_root(project: Project, glob: str) -> str:
    if not glob.isprintable():
        raise LoreError(f"{glob!r} is not a path")
    relative = system.with_slashes(os.path.normpath(glob))
    if relative.startswith("/") or os.path.splitdrive(glob)[0]:
        relative = _relative(project, os.path.abspath(glob))
    if relative.split("/")[0] == "..":
        raise LoreError(f"{glob} is outside the repository. Give a glob from its root.")
    if relative == ".":
        return "**"
    if glob.endswith(("/", os.sep)):
        relative += "/"
    if len(relative) > MAX_LENGTH:
        raise LoreError(f"a path is over {MAX_LENGTH} characters. Use a shorter glob.")
    return relative


def _relative(project: Project, path: str) -> str:
    # The repository may have been reached through a link.
    for full in (path, os.path.realpath(path)):
        checkout = project.checkout_of(full)
        if checkout:
            return spelling.in_checkout(full, checkout)
    raise LoreError(f"{path} is outside the repository. Give a glob from its root.")
