"""Copy an orphaned store into the current one, overwriting nothing."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lore_hooks import encoding, files, locking, state, text
from lore_hooks.errors import LoreError, explain
from lore_hooks.git.layout import find_layout
from lore_hooks.project import Project
from lore_hooks.stores import claude_code, parser, pointers, scanner
from lore_hooks.stores.store import Store
from lore_hooks.writer import index, paths, write


@dataclass(frozen=True)
class Copy:
    key: str
    # Where it goes, which is another name if its own is taken. None if it is there already.
    new_name: str | None
    data: bytes


@dataclass(frozen=True)
class Plan:
    source: Store
    store: Store
    copies: list[Copy]
    # The lines that the index gains.
    lines: list[str]


def find_source(project: Project, given: str) -> Path:
    """The store that an old memory folder, or the repository's old path, stands for."""
    path = Path(os.path.realpath(os.path.expanduser(given)))
    if (by_old_path := claude_code.folder_for(project, str(path))).is_dir():
        return by_old_path
    if path.parent == claude_code.projects_folder(project).resolve():
        path /= "memory"
    # A repository's own Markdown files are not memories.
    in_repository = find_layout(str(path)).has_git
    looks_like_store = path.name == "memory" or (path / pointers.INDEX_FILE).exists()
    if path.is_dir() and (looks_like_store or not in_repository):
        return path
    raise LoreError(
        f"{given} is not a memory folder, and Claude Code has none for that path. "
        "`lore doctor` lists the stores that can be adopted."
    )


def plan(project: Project, folder: Path) -> Plan:
    store = paths.writable_store(project)
    if os.path.realpath(folder) == os.path.realpath(store.folder):
        raise LoreError(f"{folder} is this project's current store already")
    source = Store(claude_code.NAME, folder, "the argument", confined=project.owns(str(folder)))
    present = {_read(project, file) for file in scanner.scan(store, project.warn)}
    copies: list[Copy] = []
    for file in sorted(scanner.scan(source, project.warn), key=lambda file: file.key):
        if not pointers.is_index(file.key) and (data := _read(project, file)) is not None:
            taken = {copy.new_name for copy in copies}
            name = None if data in present else _free_name(store, source, file, taken)
            copies.append(Copy(file.key, name, data))
    return Plan(source, store, copies, _index_lines(source, store, copies))


def adopt(project: Project, folder: Path) -> Plan:
    with locking.locked(plan(project, folder).store.folder):
        planned = plan(project, folder)
        store = planned.store
        index.check(store)
        names = {copy.new_name: copy for copy in planned.copies if copy.new_name}
        for name in names:
            paths.check_contained(store, store.folder / name)
        for name, copy in names.items():
            if not files.replace(store.folder / name, copy.data, expected=b""):
                raise LoreError(f"{store.folder / name} appeared meanwhile. Run this again.")
        index.edit(store, lambda lines: lines + planned.lines)
    # So that the doctor stays quiet about these files, even after their copies are edited.
    done = {text.digest(copy.data): "" for copy in planned.copies}
    state.add(project.layout.common_dir, "adopted", done)
    write.warn_if_unloaded(project, store, [name[:-3] for name in names])
    return planned


def _read(project: Project, file: scanner.File) -> bytes | None:
    try:
        return files.read(file.path)
    except OSError as error:
        project.warn(f"skipped {explain(error)}")
        return None


def _free_name(store: Store, source: Store, file: scanner.File, taken: set[str | None]) -> str:
    name = os.path.relpath(file.path, source.folder)
    for number in count(1):
        if name not in taken and not os.path.lexists(store.folder / name):
            break
        name = f"{file.key}-adopted{f'-{number}' if number > 1 else ''}.md"
    return name


def _index_lines(source: Store, store: Store, copies: list[Copy]) -> list[str]:
    """The old index's facts and pointers that the current one lacks, in their order."""
    old, current = (pointers.read_lines(pointers.index_path(one)) for one in (source, store))
    listed = {pointer.key for pointer in pointers.find(current)}
    have = {line.strip() for line in current}
    gained = {at: line for at, line in pointers.own_facts(old).items() if line.strip() not in have}
    by_key = {copy.key: copy for copy in copies}
    for pointer in pointers.find(old):
        if not (copy := by_key.pop(pointer.key, None)):
            continue
        name = copy.new_name or f"{copy.key}.md"
        if name[:-3] in listed or not (copy.new_name or (store.folder / name).exists()):
            continue
        if name[:-3] == copy.key:
            gained |= {at: old[at].rstrip("\n") for at in range(pointer.start, pointer.end)}
        else:
            gained[pointer.start] = index.pointer_line(pointer.title or name, name, pointer.hook)
    lines = [gained[at] for at in sorted(gained)]
    # Files that the old index omitted would stay invisible without a pointer.
    return lines + [
        _pointer(copy.new_name, copy.data)
        for copy in by_key.values()
        if copy.new_name and copy.new_name[:-3] not in listed
    ]


def _pointer(name: str, data: bytes) -> str:
    try:
        note = parser.parse(name[:-3], encoding.decode(data))
    except ValueError:
        note = None
    return index.pointer_line(note.name if note else name, name, note.description if note else None)
