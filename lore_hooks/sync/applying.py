"""Put a merge into the store, so that the history can undo it and no other write is lost."""

from lore_hooks import recall
from lore_hooks.history import location, versions
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.sync.merging import Files, Merged
from lore_hooks.util import files, locking, text
from lore_hooks.writer import copies, index


def apply(project: Project, store: Store, old: Files, merged: Merged) -> set[str]:
    """Returns the names that are left unwritten, because an agent changed a file meanwhile."""
    new = merged.files
    names = [name for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)]
    if not names:
        return set()
    # Once a note is written, a later sync sees no conflict or revival, and would add no pointer.
    names.sort(key=lambda name: (name not in merged.copies.values(), name != INDEX_FILE))
    with locking.locked(store.folder):
        _keep(project, store, {name: old[name] for name in names if name in old})
        while names and _write(store, names[0], old.get(names[0]), new.get(names[0])):
            names.pop(0)
    recall.refresh(project)
    return set(names)


def _keep(project: Project, store: Store, texts: Files) -> None:
    unkept = dict(texts)
    if project.settings["history.days"]:
        recall.refresh(project)
    if project.settings["history.days"] and location.exists(project):
        with recall.history(project) as db:
            for name, data in texts.items():
                rows = versions.of(db, store.prefix + text.from_file_name(name[:-3]))
                if any(row.digest == text.digest(data) for row in rows):
                    del unkept[name]
    for name, data in unkept.items():
        command = copies.keep(project, store, name, data, index.check(store))
        if name != INDEX_FILE:
            project.warn(f"the history does not have the old {name}. To get it back: {command}")


def _write(store: Store, name: str, old: bytes | None, new: bytes | None) -> bool:
    path = str(store.folder / name)
    if name == INDEX_FILE and new is not None:
        return index.save(path, old or b"", new)
    if new is not None:
        return files.replace(path, new, expected=old or b"")
    if files.read_if_present(path, files.ANY_SIZE) != old:
        return False
    files.delete(path)
    return True
