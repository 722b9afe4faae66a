"""Decide which file in a store a write may touch, and what the index calls that file."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from lore_hooks import agents, recall
from lore_hooks.memories import memory, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, spelling, system
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import naming

MAX_NAME_BYTES = 200


@dataclass(frozen=True)
class Target:
    """The file that a name leads to, and the memory in it if there is one."""

    key: str
    path: Path
    existing: Memory | None


def check_contained(store: Store, path: str | Path) -> None:
    """Raise if a symbolic link leads the path out of a store in the working tree."""
    if store.confined and not dirs.is_inside(
        os.path.realpath(path), os.path.realpath(store.folder)
    ):
        raise LoreError(f"{path} is a link out of a store in the working tree")


def pointer_names(store: Store, key: str, name: str) -> tuple[str, ...]:
    """Return the names that a pointer may use for a memory, except those of other files."""
    # Bytes of a file's name that are not UTF-8 read as Windows-1252 in the index.
    others = [name, encoding.decode_lossy(os.fsencode(spelling.to_path(key)))]
    return key, *(one for one in others if not os.path.lexists(f"{store.folder}/{one}.md"))


def keys_in_index(store: Store, index_file: str, names: Collection[str]) -> set[str]:
    """Return the keys that a memory's pointers have in this index, which may be in a subfolder."""
    folder = pointers.folder_of(index_file)
    # There, a `[[name]]` or a path from the top of the store gets the folder put before it.
    joined = [f"{folder}/{name}" for name in names if folder]
    return {*names, *(key for key in joined if not os.path.lexists(f"{store.folder}/{key}.md"))}


def index_that_lists(
    store: Store, indexes: Mapping[str, list[str]], names: Collection[str]
) -> str | None:
    """Return the file name of the first index that points to a memory of these names."""
    for file_name, lines in indexes.items():
        if pointers.listed_keys(lines, pointers.folder_of(file_name)) & keys_in_index(
            store, file_name, names
        ):
            return file_name
    return None


def find_target(project: Project, store: Store, name: str, *, must_exist: bool = False) -> Target:
    """Return the memory that has this name, or the file for a new one. Raise if it is refused."""
    return find_target_among(
        recall.memories(project, bodies=False), store, name, must_exist=must_exist
    )


def find_target_among(
    memories: list[Memory], store: Store, name: str, *, must_exist: bool
) -> Target:
    """Do as `find_target`, with memories that have been read already."""
    own = [one for one in memories if one.id.startswith(store.prefix)]
    key = re.sub(r"(?i)\.md$", "", name.strip().removeprefix(store.prefix))
    index_key, _, section = key.partition("#")
    if section and pointers.is_index_of_any_folder(index_key):
        path = store.folder / f"{index_key}.md"
        raise LoreError(f"{name} is a section of the store's index. To change it, edit {path}.")
    _refuse_index(key)
    if memory.matching(own, name):
        found = memory.named(own, name)
        _refuse_index(found.key)
        path = Path(found.file_path)
        return Target(path.relative_to(store.folder).as_posix()[:-3], path, found)
    others = memory.matching(memories, name)
    sources = "|".join(agents.SOURCES)
    if others or re.match(rf"(?:{sources})(?:@[^:]*)?:", key):
        shown = others[0].id if others else name
        if others and others[0].linked_from:
            raise LoreError(
                f"{shown} is linked, and lore only reads it. Its file is {others[0].file_path}. "
                f"To save a separate memory here, name it {store.prefix}NAME."
            )
        raise LoreError(
            f"{shown} is in another store, and lore changes only "
            f"Claude Code's own. To save a separate memory there, name it {store.prefix}NAME."
        )
    key = _file_key(name, key)
    _refuse_index(key)
    if must_exist:
        memory.named(own, name)  # Raises the error that lists the nearest names.
    if any(map(system.is_reserved, f"{key}.md".split("/"))):
        raise LoreError(f"Windows allows no file named {key}.md. Choose another name.")
    path = store.folder / f"{key}.md"
    if not dirs.is_inside(os.path.realpath(path.parent), os.path.realpath(store.folder)):
        raise LoreError(f"{name!r} leaves the store through a link. Choose another name.")
    if os.path.lexists(path):
        raise LoreError(f"{path} exists, but is not the memory {name!r}. Choose another name.")
    return Target(key, path, None)


def unused_name(project: Project, store: Store, name: str) -> str:
    """Return the name, with a number added if it is reserved or any memory or file has it."""
    memories = recall.memories(project, bodies=False)
    candidate, number = name, 1
    while (
        memory.matching(memories, candidate)
        or os.path.lexists(store.folder / f"{candidate}.md")
        or pointers.is_index(candidate.upper())
        or system.is_reserved(f"{candidate}.md")
    ):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def _refuse_index(key: str) -> None:
    if pointers.is_index(key.rpartition("/")[2].upper()):
        raise LoreError("MEMORY is the store's index, not a memory. Choose another name.")


def _file_key(name: str, key: str) -> str:
    """Return the key for a new memory's file: `Auth flow` is kept in `auth-flow.md`."""
    parts = key.split("/")
    has_empty_or_dot_part = any(part.strip()[:1] in ("", ".") for part in parts)
    if "\\" in key or key.startswith("~") or has_empty_or_dot_part:
        raise LoreError(f"{name!r} is not a name inside the store. Use one like auth-flow.")
    if not key.isprintable() or len(key.encode()) > MAX_NAME_BYTES:
        raise LoreError(f"a name must be one line of text, of at most {MAX_NAME_BYTES} bytes")
    if all(character in "_./-" or naming.is_word_character(character) for character in key):
        return key
    parts = [re.sub(r"[^\w.]+", "-", part.lower()).strip("-.") for part in parts]
    if not all(parts):
        raise LoreError(f"{name!r} has no letters to make a file name of. Use one like auth-flow.")
    return "/".join(parts)
