"""What an old store still holds that the current one has not been given."""

import os
from collections.abc import Callable

from lore_hooks.memories import pointers, scanner
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state import tables
from lore_hooks.util import files, text
from lore_hooks.util.errors import explain


def _contents(store: Store, warn: Callable[[str], None]) -> list[tuple[File, bytes]]:
    found = []
    for file in sorted(scanner.scan(store, warn), key=lambda file: file.key):
        try:
            found.append((file, files.read(file.path)))
        except OSError as error:
            warn(f"skipped {explain(error)}")
    return found


def _mark(old: Store, data: bytes) -> str:
    return text.digest(os.fsencode(os.path.realpath(old.folder)) + data)


def find(
    project: Project, old: Store, current: Store, warn: Callable[[str], None]
) -> list[tuple[File, bytes]]:
    """The files to adopt. The index is one only if it has facts that the current index lacks."""
    if not (held := _contents(old, warn)):
        return []
    present = {data for _, data in _contents(current, lambda _: None)}
    adopted = tables.read(project.layout.common_dir, "adopted")
    have = {line.strip() for line in pointers.read_lines(pointers.index_path(current))}

    def is_new(file: File, data: bytes) -> bool:
        if data in present or _mark(old, data) in adopted:
            return False
        if not pointers.is_index(file.key):
            return True
        facts = pointers.own_facts(pointers.read_lines(file.path))
        return any(fact.strip() not in have for fact in facts.values())

    return [(file, data) for file, data in held if is_new(file, data)]


def record_adopted(project: Project, old: Store) -> None:
    """So that its files do not come back after their copies are corrected or forgotten."""
    marks = {_mark(old, data): "" for _, data in _contents(old, lambda _: None)}
    tables.add(project.layout.common_dir, "adopted", marks)
