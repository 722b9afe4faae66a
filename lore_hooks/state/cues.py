"""Store each memory's cues: the paths, words and tasks that say when it matters."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lore_hooks.state import clock, marks, storage
from lore_hooks.util.errors import LoreError

SCOPES = ("specific", "general", "record")
# How long the cues of a deleted memory are kept, in case it is restored.
KEEP_SECONDS = 90 * 24 * 60 * 60


class Cues(NamedTuple):
    """The cues of one memory."""

    scope: str
    paths: Sequence[str]
    words: Sequence[str]
    tasks: Sequence[str]
    # The `Memory.digest` of the text that they were written for.
    digest: str
    # Each as `Rule.record` gives it.
    rules: Sequence[Mapping[str, list[str]]] = ()

    def entry(self) -> dict[str, Any]:
        """Return the cues as they are stored and synced."""
        return {key: value for key, value in self._asdict().items() if value or key != "rules"}


def path_for(project_id: str) -> Path:
    return storage.path_for(project_id, "cues")


def damaged_files(project_id: str) -> list[Path]:
    """Return the damaged cues files that were renamed."""
    return storage.damaged_copies(path_for(project_id))


def read(project_id: str) -> dict[str, Cues]:
    """Return the cues by unmasked memory id, without those of deleted memories. Never raise."""
    found = {}
    for memory_id, entry in storage.read_entries(path_for(project_id)).items():
        cues = _from_entry(entry)
        if cues:
            found[memory_id] = cues
    return found


def problem(project_id: str) -> str | None:
    """Return why `read` leaves out the whole file or an entry, or None if it does not."""
    path = path_for(project_id)
    for memory_id, entry in storage.read_entries(path).items():
        fault = _entry_problem(entry)
        if fault:
            return f"left out {memory_id!r} in {path}: {fault}. Mend or delete that entry."
    return storage.file_problem(path)


def check_writable(project_id: str) -> None:
    """Raise what `put` would if a later lore wrote the file or its folder cannot be made."""
    storage.update_entries(path_for(project_id), lambda entries: None)


def put(project_id: str, written: Mapping[str, Cues]) -> None:
    """Replace these memories' cues, and keep the others."""

    def change(entries: storage.Entries) -> None:
        for memory_id, cues in written.items():
            entries[memory_id] = cues.entry()

    if written:
        storage.update_entries(path_for(project_id), change)


def track_deletions(project_id: str, deleted: Collection[str], present: Collection[str]) -> None:
    """Record which memories were deleted or came back, and erase expired cues.

    Every read may call this, so it never raises and does not wait long for the lock.
    """
    path = path_for(project_id)
    stored = storage.read_entries(path)
    if not stored:
        return
    now = clock.read(project_id, path)

    def change(entries: storage.Entries) -> None:
        _update_deletion_times(entries, deleted, present, now)

    if _update_deletion_times(stored, deleted, present, now):
        with suppress(OSError, LoreError):
            storage.update_entries(path, change, storage.SHORT_LOCK_SECONDS)


def remove(project_id: str, memory_id: str) -> None:
    """Erase one memory's cues."""
    storage.remove_entries(path_for(project_id), memory_id)


def erase(project_id: str, memory_id: str) -> None:
    """Erase one memory's cues and its mute, with no grace period."""
    remove(project_id, memory_id)
    marks.unmute(project_id, memory_id)


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def _entry_problem(entry: Any) -> str | None:
    """Return what is wrong with a stored entry, or None if it is valid."""
    if not isinstance(entry, dict):
        return "it must be an object"
    if entry.get("scope") not in SCOPES:
        return f"scope must be one of {', '.join(SCOPES)}"
    if not isinstance(entry.get("digest"), str):
        return "digest must be text"
    for key in ("paths", "words", "tasks"):
        if not _is_strings(entry.get(key)):
            return f"{key} must be a list of texts"
    return None


def _from_entry(entry: Any) -> Cues | None:
    if _entry_problem(entry) or "gone_since" in entry:
        return None
    return Cues(**{key: entry[key] for key in Cues._fields if key in entry})


def _update_deletion_times(
    entries: storage.Entries,
    deleted: Collection[str],
    present: Collection[str],
    now: clock.TimeBounds,
) -> bool:
    """Update each entry's `gone_since`, drop expired entries, and return whether any changed."""
    deleted = set(deleted)
    present = set(present)
    changed = False
    for memory_id, entry in list(entries.items()):
        if not isinstance(entry, dict):
            continue
        gone_since = entry.get("gone_since")
        if memory_id in present:
            if "gone_since" in entry:
                del entry["gone_since"]
                changed = True
        elif isinstance(gone_since, int):
            if gone_since < now.earliest - KEEP_SECONDS:
                del entries[memory_id]
                changed = True
            elif gone_since > now.latest and not now.is_behind:
                # A clock that was ahead wrote this date.
                entry["gone_since"] = int(now.latest)
                changed = True
        elif memory_id in deleted:
            entry["gone_since"] = int(now.latest)
            changed = True
    return changed
