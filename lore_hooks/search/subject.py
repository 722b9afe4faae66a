"""Which change a request for relevant memories is about."""

import os
from collections.abc import Callable, Sequence

from lore_hooks.git.change import Change, Edit
from lore_hooks.git.layout import Layout
from lore_hooks.project import Project
from lore_hooks.util.errors import LoreError


def requested(
    project: Project, paths: Sequence[str], *, staged: bool = False, branch: bool = False
) -> Change:
    """All that was asked for; if nothing was, the staged change, or else the branch's."""
    parts = [Change([_relative(project, path) for path in paths])]
    is_unspecified = not (paths or staged or branch)
    if staged or is_unspecified:
        parts.append(_from_git(project, "staged change"))
    if branch or (is_unspecified and not parts[-1].paths):
        parts.append(_from_git(project, "branch's change"))
    every_path: list[str] = []
    edits: list[Edit] = []
    for part in parts:
        every_path += part.paths
        edits += part.edits
    return Change(list(dict.fromkeys(every_path)), edits, named=parts[0].paths)


def _from_git(project: Project, what: str) -> Change:
    from lore_hooks.git import compare

    readers: dict[str, Callable[[Layout], Change]] = {
        "staged change": compare.staged,
        "branch's change": compare.on_branch,
    }
    try:
        change = readers[what](project.layout)
    except LoreError as error:
        project.warn(f"the {what} was left out: {error}. Name the paths instead.")
        return Change()
    for cut in change.cuts:
        project.warn(cut)
    return change


def _relative(project: Project, path: str) -> str:
    """A path as git names it. One given from the top of the working tree will do as well."""
    if "\0" in path:
        raise LoreError(f"{path!r} is not a path")
    layout = project.layout
    full = os.path.normpath(os.path.join(layout.start, path))
    if not os.path.lexists(full) and os.path.lexists(os.path.join(layout.top, path)):
        full = os.path.normpath(os.path.join(layout.top, path))
    full = os.path.join(os.path.realpath(os.path.dirname(full)), os.path.basename(full))
    checkout = project.checkout_of(full)
    if checkout:
        return os.path.relpath(full, checkout)
    return full.lstrip(os.sep)
