"""Validate the cues that a model or a person wrote, and store them."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from lore_hooks import masking
from lore_hooks.cues import coverage, prompt, rows
from lore_hooks.memories.memory import Memory
from lore_hooks.project import MAX_PATH_LENGTH, Project
from lore_hooks.state import cues
from lore_hooks.state.cues import Cues
from lore_hooks.util import text

MAX_WARNINGS = 20
MAX_NAME_SHOWN = 80


def import_cues(project: Project, content: str, memories: Sequence[Memory]) -> int:
    """Store the JSON rows in `content` that are about `memories`, and return how many got cues.

    Cues are stored with their memory's digest, so that they become outdated when it changes.
    Invalid rows are skipped with a warning.
    """
    names = coverage.NameIndex(memories)
    warnings: list[str] = []
    written = {}
    for row in rows.find_rows(content, warnings.append):
        if prompt.is_echo(row.values) or _is_placeholder(row.values):
            continue
        dropped: list[str] = []
        try:
            memory = _find_memory(names, row.values)
            # Exporting and importing does not make old cues current.
            digest = "" if row.values.get("status") == coverage.OUTDATED else memory.digest
            # The last row wins, because a model may print a draft before its answer.
            written[memory.id] = parse(project, row.values, digest, dropped.append)
        except ValueError as error:
            warnings.append(f"line {row.line}: skipped, because {error}")
        else:
            warnings += [f"line {row.line}: {warning}" for warning in dict.fromkeys(dropped)]
    for warning in warnings[:MAX_WARNINGS]:
        project.warn(warning)
    if len(warnings) > MAX_WARNINGS:
        project.warn(f"and {len(warnings) - MAX_WARNINGS} more like these")
    cues.put(project.id, written)
    return len(written)


def parse(
    project: Project, values: dict[str, Any], digest: str, warn: Callable[[str], None]
) -> Cues:
    """Return a row's cues as `rows.parse_cues` does, with absolute paths made relative."""

    def relative(glob: object) -> object:
        if isinstance(glob, str) and os.path.isabs(glob) and glob.isprintable():
            return project.path_in_checkout(glob[:MAX_PATH_LENGTH]) or glob
        return glob

    paths = values.get("paths")
    paths = list(map(relative, paths)) if isinstance(paths, list) else relative(paths)
    return rows.parse_cues(values | {"paths": paths}, digest, warn)


def amend(project: Project, memory: Memory, given: Cues) -> None:
    """Set the paths and words of a memory's cues. An empty list keeps the existing values."""
    before = cues.read(project.id).get(memory.id) or Cues("specific", [], [], [], "")
    after = before._replace(
        paths=given.paths or before.paths, words=given.words or before.words, digest=memory.digest
    )
    cues.put(project.id, {memory.id: after})


def _is_placeholder(values: dict[str, Any]) -> bool:
    """Return whether this is a row of `lore cues --missing` that nobody has filled in."""
    is_empty = not any(values.get(field) for field in rows.FIELDS)
    return is_empty and values.get("status") == coverage.MISSING


def _quoted(name: str) -> str:
    return '"' + text.clip(masking.mask(name), MAX_NAME_SHOWN) + '"'


def _find_memory(names: coverage.NameIndex, values: dict[str, Any]) -> Memory:
    """Return the one memory that a row names, or raise ValueError with the reason."""
    given = [values[key] for key in ("id", "name") if isinstance(values.get(key), str)]
    if not given:
        raise ValueError("it has no name")
    found = names.find(given[0]) or names.find(given[-1])
    if not found:
        raise ValueError(f"{_quoted(given[-1])} is none of the memories")
    if len(found) > 1:
        raise ValueError(f"{_quoted(given[-1])} matches {len(found)} memories. Use an id.")
    if not coverage.can_have_cues(found[0]):
        raise ValueError(f"{_quoted(given[-1])} is never a reminder, so it takes no cues")
    return found[0]
