"""Put a merge into the store."""

from collections.abc import Mapping

from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.sync.merging import Files, Merged
from lore_hooks.writer import changes
from lore_hooks.writer.changes import FileChange


def apply(
    project: Project, store: Store, old: Files, merged: Merged, dates: Mapping[str, float]
) -> dict[str, Exception]:
    """Return the files that are left unwritten, each with the reason."""
    new = merged.files
    names = [name for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)]
    if not names:
        return {}
    # Deletions go first, since `A.md` and `a.md` may be one file. Then come the conflict copies.
    copies = set(merged.copies.values())
    names.sort(key=lambda name: (name in new, name not in copies))
    planned = [
        FileChange(
            name,
            old.get(name),
            new.get(name),
            modified=dates.get(name),
            requires=_prerequisites(name, merged),
        )
        for name in names
    ]
    with changes.writing(project, store) as writer:
        outcome = writer.apply(planned)
    for name, old_text in sorted(outcome.old_texts.items()):
        if old_text.copy and name != INDEX_FILE:
            project.warn(
                f"the history does not have the old {name}. To get it back: {old_text.command}"
            )
    return outcome.failures


def _prerequisites(name: str, merged: Merged) -> list[str]:
    # Once the memory is written, a later sync sees no conflict or revival. So our text must be in
    # its copy by then, and the index must have the pointer.
    if name in merged.copies:
        return [merged.copies[name], INDEX_FILE]
    return [INDEX_FILE] if name in merged.revived else []
