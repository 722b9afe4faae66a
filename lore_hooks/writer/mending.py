"""Write changes that the user has seen, so that the history can undo each."""

import os
import shlex
from collections.abc import Sequence

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.edits import transaction
from lore_hooks.edits.transaction import Change
from lore_hooks.history import versions
from lore_hooks.memories import pointers
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files, locking, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import index, undo


def check_history(project: Project) -> None:
    if not project.settings["history.days"]:
        raise LoreError(
            "nothing was changed: the history is off, so the changes could not be undone. "
            "`lore config set history.days 90` turns it on."
        )


def apply(project: Project, changes: Sequence[Change]) -> list[str]:
    """All the changes, or none. Returns the commands that undo them."""
    check_history(project)
    store = shared.writable_store(project)
    with locking.locked(store.folder):
        for change in changes:
            _check(store, change)
        commands = _undo_commands(project, store, changes)
        transaction.apply(list(changes))
    recall.refresh(project)
    index.warn_if_unloaded(project, store, _newly_listed(store, changes))
    return commands


def _check(store: Store, change: Change) -> None:
    if not dirs.inside(os.path.realpath(change.path), os.path.realpath(store.folder)):
        raise LoreError(f"nothing was changed: {change.path} is a link out of the store")
    if files.read_if_present(change.path) != change.old:
        raise LoreError(
            f"nothing was changed: {change.path} changed after it was shown. Run this again."
        )


def _undo_commands(project: Project, store: Store, changes: Sequence[Change]) -> list[str]:
    """Each names its version, because restoring a note may also change the index."""
    commands = []
    with recall.history(project) as db:
        for change in changes:
            if change.old is None:
                commands.append(shlex.join(["rm", str(change.path)]))
                continue
            key = text.from_file_name(change.path.relative_to(store.folder).as_posix()[:-3])
            last = versions.latest(db, store.prefix + key)
            if not last or versions.data(db, last) != change.old:
                raise LoreError(
                    f"nothing was changed: the history could not keep {change.path}, "
                    "so the change could not be undone"
                )
            commands.append(f"{undo.command(project, key, store.prefix)} --at {last.short}")
    return commands


def _newly_listed(store: Store, changes: Sequence[Change]) -> set[str]:
    for change in changes:
        if str(change.path) == pointers.index_path(store):
            return _listed(change.new) - _listed(change.old or b"")
    return set()


def _listed(data: bytes) -> set[str]:
    return pointers.listed(encoding.Document.of(data).lines)
