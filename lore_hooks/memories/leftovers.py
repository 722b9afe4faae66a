"""What an old store still holds that the current one has not been given."""

import os
from collections.abc import Callable, Collection

from lore_hooks.memories import pointers, scanner
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Store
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


def _digest(old: Store, data: bytes) -> str:
    return text.digest(os.fsencode(os.path.realpath(old.folder)) + data)


def find(
    adopted: Collection[str], old: Store, current: Store, warn: Callable[[str], None]
) -> list[tuple[File, bytes]]:
    """The files to adopt. The index is one only if it has facts that the current index lacks."""
    held = _contents(old, warn)
    if not held:
        return []
    present = {data for _, data in _contents(current, lambda _: None)}
    have = {line.strip() for line in pointers.read_lines(pointers.index_path(current))}

    def is_new(file: File, data: bytes) -> bool:
        if data in present or _digest(old, data) in adopted:
            return False
        if not pointers.is_index(file.key):
            return True
        facts = pointers.own_facts(pointers.read_lines(file.path))
        return any(fact.strip() not in have for fact in facts.values())

    return [(file, data) for file, data in held if is_new(file, data)]


def digests(old: Store) -> list[str]:
    """Recorded after an adoption, so that a copy that is edited or forgotten is not made again."""
    return [_digest(old, data) for _, data in _contents(old, lambda _: None)]
