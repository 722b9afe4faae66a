"""Read the local and the remote side of a sync, and guard against a store that was wiped.

A file that cannot be synced is skipped: it is left alone, and never counts as deleted.
"""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lore_hooks.memories import pointers, scanner
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.sync import remote as sync_remote
from lore_hooks.sync.merging import Files
from lore_hooks.sync.remote import Entry, Remote
from lore_hooks.util import encoding, files, text
from lore_hooks.util.errors import LoreError, explain

MAX_TOTAL_BYTES = 200 * 1024 * 1024
# An index with no more facts than this may well have all of them reworded between two syncs.
FEW_FACTS = 2

Warn = Callable[[str], None]


class Side(NamedTuple):
    """One side's files, and the names of those that were skipped."""

    files: Files
    skipped: set[str]


def read_remote(remote: Remote, tree: dict[str, Entry], folder: str, warn: Warn) -> Side:
    """Return the memories in a project's folder of `tree`."""
    prefix = sync_remote.project_path(folder, sync_remote.MEMORY_FOLDER, "")
    entries = {path[len(prefix) :]: tree[path] for path in tree if path.startswith(prefix)}
    wanted = {name: entry for name, entry in entries.items() if _may_arrive(name, entry)}
    total = sum(entry.size or 0 for entry in wanted.values())
    if len(wanted) > scanner.MAX_FILES or total > MAX_TOTAL_BYTES:
        raise LoreError(f"{prefix} in {remote.url} is too large for a store")
    contents = zip(wanted, remote.read([entry.blob for entry in wanted.values()]), strict=True)
    taken = {name: data for name, data in contents if _is_text(data)}
    for name in sorted(entries.keys() - taken.keys()):
        warn(f"left {name!r} on the remote: it is not a plain Markdown file of up to 2 MB")
    return Side(taken, entries.keys() - taken.keys())


def read_local(store: Store, expected: set[str], warn: Warn) -> Side:
    """Return the store's files. `expected` are the names that the remote has, or had."""
    side = Side({}, set())
    listed = scanner.scan(store, warn)
    names = {os.path.relpath(file.path, store.folder).replace(os.sep, "/") for file in listed}
    for name in sorted((names | expected) - case_twins(store, names, expected).keys()):
        try:
            data = _read(store, name, is_listed=name in names)
        except (OSError, LoreError) as error:
            warn(f"did not sync {name!r}: {explain(error)}")
            side.skipped.add(name)
            continue
        if data is not None:
            side.files[name] = data
    return side


def case_twins(store: Store, present: Collection[str], expected: set[str]) -> dict[str, str]:
    """Map each expected name to the present file that a case-insensitive disk takes it for."""
    by_folded = {name.casefold(): name for name in present}
    found = {}
    for name in expected.difference(present):
        twin = by_folded.get(name.casefold())
        with suppress(OSError):
            if twin and os.path.samestat(*(os.lstat(store.folder / one) for one in (name, twin))):
                found[name] = twin
    return found


def refuse_mass_deletion(store: Path, base: Files, ours: Files, theirs: Files) -> None:
    """Raise LoreError if the index, or over half of the memories, were deleted or emptied here."""
    shared = _synced_names(base, theirs)
    # A memory that was renamed is not lost.
    texts = set(ours.values())
    lost = [name for name in _missing(base, ours, theirs) if base[name] not in texts]
    if 2 * len(lost) > len(shared):
        what = f"{len(lost)} of {text.count(len(shared), 'memory', 'memories')}"
    elif INDEX_FILE in theirs and _lost_index(base, ours):
        what = f"the text of {INDEX_FILE}"
    else:
        return
    raise LoreError(
        f"{what} went from {store}, which looks like an accident, so nothing was synced. "
        "`lore sync --restore` brings back what went, and `lore sync --force` deletes it on "
        "every machine."
    )


def prepare_restore(base: Files, ours: Files, theirs: Files) -> list[str]:
    """Change `base` so that the merge brings back the missing memories, and return their names."""
    missing = _missing(base, ours, theirs)
    emptied = {name for name in _synced_names(base, theirs) & ours.keys() if not ours[name].strip()}
    # Without a base, the index keeps the lines of both sides.
    for name in [*missing, INDEX_FILE]:
        base.pop(name, None)
    base.update({name: ours[name] for name in emptied})
    return missing


def _may_arrive(name: str, entry: Entry) -> bool:
    return (
        entry.size is not None
        and entry.size <= files.MAX_BYTES
        and sync_remote.is_portable_name(name)
    )


def _is_text(data: bytes) -> bool:
    try:
        encoding.decode(data)
    except ValueError:
        return False
    return True


def _read(store: Store, name: str, *, is_listed: bool) -> bytes | None:
    """Return a file's contents, or None if it is gone. Raise an error if it cannot be synced."""
    if not sync_remote.is_portable_name(name):
        raise LoreError("not every machine can have a file of that name")
    path = os.path.join(os.path.realpath(store.folder), *name.split("/"))
    if os.path.realpath(path) != path:
        raise LoreError("it is a link, or lies behind one")
    if not is_listed:
        if not scanner.is_gone(str(store.folder / name)):
            raise LoreError("its place is taken, or cannot be looked at")
        return None
    data = files.read(path)
    try:
        encoding.decode(data)
    except ValueError as error:
        raise LoreError(f"it is {error}") from None
    return data


def _synced_names(base: Files, theirs: Files) -> set[str]:
    """Return the memories that were synced before and are still on the remote."""
    return (base.keys() & theirs.keys()) - {INDEX_FILE}


def _missing(base: Files, ours: Files, theirs: Files) -> list[str]:
    """Return the synced memories that have since been deleted or emptied here."""
    had_text = (name for name in _synced_names(base, theirs) if base[name].strip())
    return sorted(name for name in had_text if not ours.get(name, b"").strip())


def _lost_index(base: Files, ours: Files) -> bool:
    """Return whether the index was wiped, even if an agent has begun a new one since."""
    old, new = (encoding.decode(side.get(INDEX_FILE, b"")).split("\n") for side in (base, ours))
    if not ours:
        return any(map(str.strip, old))
    if not any(map(str.strip, new)) and any(
        f"{key}.md" in ours for key in pointers.listed_keys(old)
    ):
        return True
    facts = len(pointers.own_facts(old))
    if not facts or set(map(str.strip, old)) & set(map(str.strip, new)) - {""}:
        return False
    return facts > FEW_FACTS or not pointers.own_facts(new)
