"""Copy the memories of an orphaned store into the current one, overwriting nothing."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from lore_hooks.agents import shared
from lore_hooks.memories import index_edits, parser, pointers, scanner
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state import projects
from lore_hooks.util import encoding, files, spelling, system, text
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import changes
from lore_hooks.writer.changes import FileChange, Indexes, Outcome


@dataclass(frozen=True)
class Copy:
    """A file to copy from the old store."""

    key: str
    # Its file name in the current store, which is a new one if the old name is taken.
    name: str
    data: bytes
    modified: float

    @property
    def new_key(self) -> str:
        return self.name[:-3]


@dataclass(frozen=True)
class Plan:
    """What adopting the store `source` adds to `store`."""

    source: Store
    store: Store
    copies: list[Copy]
    # The lines that the index gains.
    lines: list[str]
    # Whether the old index has text other than pointers ("facts") that the current one lacks.
    has_facts: bool


def find_source(project: Project, given: str) -> Path:
    """Return the old memory folder. `given` is that folder, or the repository's old path."""
    path = Path(spelling.canonical(os.path.expanduser(given)))
    by_old_path = shared.default_folder(project, str(path))
    if by_old_path.is_dir():
        return by_old_path
    path = shared.store_beside_transcripts(project, path) or path
    known = [spelling.canonical(use.folder) for use in projects.used_stores(project.layout)]
    # Any other folder's Markdown files are not memories, and would be sent to a model.
    if path.is_dir() and (
        path.name == "memory" or (path / pointers.INDEX_FILE).exists() or str(path) in known
    ):
        return path
    raise LoreError(
        f"{given} is not a memory folder (it has no {pointers.INDEX_FILE}), and Claude Code has "
        "none for that path. `lore doctor` lists the stores that can be adopted."
    )


def plan(project: Project, folder: Path) -> Plan:
    """Return what adopting the folder would do, without changing anything."""
    store = shared.writable_store(project)
    if spelling.canonical(folder) == spelling.canonical(store.folder):
        raise LoreError(f"{folder} is this project's current store already")
    source = Store(shared.SOURCE, folder, "the argument", confined=project.owns(str(folder)))
    copies: list[Copy] = []
    taken: set[str] = set()
    has_facts = False
    for file, data in files_to_adopt(
        projects.adopted_digests(project.layout), source, store, project.warn
    ):
        if pointers.is_index(file.key):
            has_facts = True
        else:
            copies.append(Copy(file.key, _free_name(store, file, taken), data, file.modified))
            taken.add(copies[-1].name)
    current = pointers.read_lines(pointers.index_path(store))
    lines = _index_lines(source, current, copies, has_facts=has_facts)
    return Plan(source, store, copies, lines, has_facts)


def adopt(project: Project, folder: Path) -> tuple[Plan, Outcome]:
    """Adopt the folder. Return what was copied, and an outcome that names the failures."""
    store = plan(project, folder).store
    with changes.writing(project, store) as writer:
        planned = plan(project, folder)
        changes.check_index(store)

        def add_lines(indexes: Indexes, copied: Collection[str]) -> Indexes:
            nonlocal planned
            copies = [copy for copy in planned.copies if copy.name in copied]
            current = indexes[pointers.INDEX_FILE]
            lines = _index_lines(planned.source, current, copies, has_facts=planned.has_facts)
            planned = replace(planned, lines=lines)
            return {pointers.INDEX_FILE: current + lines}

        additions = [
            FileChange(copy.name, None, copy.data, modified=copy.modified)
            for copy in planned.copies
        ]
        outcome = writer.apply(additions, add_lines)
    copied = [copy for copy in planned.copies if copy.name not in outcome.failures]
    if not outcome.failures:
        projects.add_adopted(project.layout, _file_digests(planned.source))
    return replace(planned, copies=copied), outcome


def files_to_adopt(
    adopted: Collection[str], old: Store, current: Store, warn: Callable[[str], None]
) -> list[tuple[File, bytes]]:
    """Return the old store's files that the current store has not been given, with their bytes.

    The index is among them only if it has facts that the current index lacks.
    """
    old_files = _read_files(old, warn)
    if not old_files:
        return []
    present = {data for _, data in _read_files(current, lambda _: None)}
    current_lines = {line.strip() for line in pointers.read_lines(pointers.index_path(current))}

    def is_new(file: File, data: bytes) -> bool:
        if data in present or _digest(old, data) in adopted:
            return False
        if not pointers.is_index(file.key):
            return True
        facts = pointers.own_facts(pointers.read_lines(file.path))
        return any(fact.strip() not in current_lines for fact in facts.values())

    return [(file, data) for file, data in old_files if is_new(file, data)]


def _free_name(store: Store, file: File, taken: Collection[str]) -> str:
    name = system.relative(file.path, file.store.folder)
    for number in count(1):
        if name not in taken and not os.path.lexists(store.folder / name):
            break
        name = f"{file.key}-adopted.md"
        if number > 1:
            name = f"{file.key}-adopted-{number}.md"
    return name


def _index_lines(
    source: Store, current: list[str], copies: list[Copy], *, has_facts: bool
) -> list[str]:
    """Return the lines to add to the current index.

    These are the copies' pointers, plus the old index's other lines if it has facts or there is no
    current index. Headings are kept, because one such as "Don't" changes the lines below it.
    """
    old = pointers.read_lines(pointers.index_path(source))
    listed = pointers.listed_keys(current)
    unlisted = {copy.key: copy for copy in copies if copy.new_key not in listed}
    lines = {at: line.rstrip("\n") for at, line in enumerate(old)}
    kept = {}
    if has_facts or (copies and not current):
        kept = dict(lines)
    for pointer in pointers.find_pointers(old):
        copy = unlisted.pop(pointer.key, None)
        for at in range(pointer.start, pointer.end):
            kept.pop(at, None)
            if copy and copy.new_key == copy.key:
                kept[at] = lines[at]
        if copy and copy.new_key != copy.key:
            title = pointer.title or copy.name
            kept[pointer.start] = index_edits.pointer_line(title, copy.name, pointer.summary)
    gained = [kept[at] for at in sorted(kept)]
    # Files that the old index omitted would stay invisible without a pointer.
    already_listed = pointers.listed_keys(gained)
    return gained + [
        _pointer(copy) for copy in unlisted.values() if copy.new_key not in already_listed
    ]


def _pointer(copy: Copy) -> str:
    try:
        parsed = parser.parse(copy.key, encoding.decode(copy.data))
    except ValueError:
        parsed = None
    if not parsed:
        return index_edits.pointer_line(copy.name, copy.name, None)
    return index_edits.pointer_line(parsed.name, copy.name, parsed.description)


def _read_files(store: Store, warn: Callable[[str], None]) -> list[tuple[File, bytes]]:
    found = []
    for file in sorted(scanner.scan(store, warn), key=lambda file: file.key):
        try:
            found.append((file, files.read(file.path)))
        except OSError as error:
            warn(f"skipped {explain(error)}")
    return found


def _digest(old: Store, data: bytes) -> str:
    return text.digest(os.fsencode(os.path.realpath(old.folder)) + data)


def _file_digests(old: Store) -> list[str]:
    """Return the digests to record, so that an edited or forgotten copy is not made again."""
    return [_digest(old, data) for _, data in _read_files(old, lambda _: None)]
