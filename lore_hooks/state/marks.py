"""The memories that a person has kept out of every reminder.

The memories that a person has reviewed and kept, each with the digest of its text then.
"""

from pathlib import Path

from lore_hooks.state import storage


def _mutes_path(project_id: str) -> Path:
    return storage.path_for(project_id, "mutes")


def muted_ids(project_id: str) -> set[str]:
    """The memories' real ids. It never raises."""
    return set(storage.read_entries(_mutes_path(project_id)))


def mutes_problem(project_id: str) -> str | None:
    return storage.file_problem(_mutes_path(project_id))


def mute(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.setdefault(memory_id, {})

    storage.update_entries(_mutes_path(project_id), change)


def unmute(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.pop(memory_id, None)

    if memory_id in muted_ids(project_id):
        storage.update_entries(_mutes_path(project_id), change)


def _reviews_path(project_id: str) -> Path:
    return storage.path_for(project_id, "reviews")


def reviewed_digests(project_id: str) -> dict[str, str]:
    """The digests, by the memories' real ids. It never raises."""
    digests = {}
    for memory_id, entry in storage.read_entries(_reviews_path(project_id)).items():
        if isinstance(entry, dict) and isinstance(entry.get("digest"), str):
            digests[memory_id] = entry["digest"]
    return digests


def reviews_problem(project_id: str) -> str | None:
    return storage.file_problem(_reviews_path(project_id))


def record_review(project_id: str, memory_id: str, digest: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries[memory_id] = {"digest": digest}

    storage.update_entries(_reviews_path(project_id), change)


def erase_review(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.pop(memory_id, None)

    if memory_id in storage.read_entries(_reviews_path(project_id)):
        storage.update_entries(_reviews_path(project_id), change)
