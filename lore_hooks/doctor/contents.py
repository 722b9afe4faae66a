"""Faults in what memories say: paths that git has seen go, and secrets."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lore_hooks.doctor.finding import Finding
from lore_hooks.git import history
from lore_hooks.git.objects import MAX_COMMITS
from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.project import Project
from lore_hooks.search import terms
from lore_hooks.util import encoding, files, masking, spelling
from lore_hooks.util.errors import LoreError

NEARBY = 100
_GONE = re.compile(
    r"(?i)\b(deleted|removed|gone|moved|renamed|replac(ed|ing)|retired|no longer)\b(?!\.\w)"
)


def stale(project: Project, memories: Sequence[Memory]) -> Iterator[Finding]:
    if not project.layout.common_dir:
        return
    mentions = {one: _mentions(project, one) for one in memories if one.memory_type != HISTORY}
    # A file that is only untracked now, or a memory's own name, has not gone anywhere.
    own = {spelling.to_path(f"{one.stem}.md") for one in memories}
    absent = {
        path
        for path in set().union(*mentions.values()) - own
        if not os.path.lexists(project.top / path)
    }
    try:
        removed, cut = history.removals(project.layout, absent)
    except LoreError as error:
        yield _unchecked(project, str(error))
        return
    if cut:
        yield _unchecked(project, f"only the newest {MAX_COMMITS:,} commits were read")
    for one, paths in mentions.items():
        for path in sorted(paths & removed.keys()):
            removal = removed[path]
            if _knows(one, paths, path, removal) or history.is_ignored(
                project.layout, removal.path
            ):
                continue
            gone = "deleted or moved" if removal.may_have_moved else "deleted"
            fate = f"moved to {removal.moved_to}" if removal.moved_to else gone
            yield Finding(
                "stale",
                "a memory names a path that git history shows was deleted or moved",
                "Update the memory, or delete it with `lore forget NAME`.",
                one.file_path,
                f"{removal.path} was {fate} in {removal.commit}",
            )


def _mentions(project: Project, one: Memory) -> set[str]:
    top = project.layout.top.strip("/") + "/"
    written = terms.paths(f"{one.description}\n{one.content}")
    return {spelling.to_path(path).removeprefix(top) for path in written}


def _knows(one: Memory, paths: set[str], path: str, removal: history.Removal) -> bool:
    """Whether the memory itself names the new place, or says nearby that the path is gone."""
    if removal.moved_to and paths.intersection(history.suffixes(removal.moved_to)[:-1]):
        return True
    pieces = one.content.split(spelling.to_text(path))
    near = (before[-NEARBY:] + after[:NEARBY] for before, after in pairwise(pieces))
    return any(map(_GONE.search, near))


def _unchecked(project: Project, why: str) -> Finding:
    problem = "the history was not checked in full"
    return Finding("stale", problem, "", project.layout.root, why, needs_action=False)


def secrets(paths: Iterable[str]) -> Iterator[Finding]:
    for path in paths:
        try:
            source = encoding.decode(files.read(path))
        except (OSError, ValueError):
            continue  # The refresh has reported it.
        line = 1
        counted_to = 0
        for secret in masking.find(source):
            line += source.count("\n", counted_to, secret.start)
            counted_to = secret.start
            yield Finding(
                "secret",
                "a memory holds something shaped like a key or token",
                "Take it out of the file, and revoke it if it is real.",
                path,
                f"line {line}: {secret.kind}",
            )
