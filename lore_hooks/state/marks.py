"""Store the marks that a person puts on memories: mutes and reviews.

A muted memory is kept out of every reminder. A review records that the person chose to keep a
memory, with the digest of its text at that time.
"""

from collections.abc import Mapping
from pathlib import Path

from lore_hooks.state import storage


def muted_ids(project_id: str) -> set[str]:
    """Return the unmasked ids of the muted memories. Never raise."""
    return set(storage.read_entries(mutes_path(project_id)))


def mutes_problem(project_id: str) -> str | None:
    """Return why the file of mutes cannot be read, or None if nothing is wrong."""
    return storage.file_problem(mutes_path(project_id))


def mute(project_id: str, *memory_ids: str) -> None:
    def change(entries: storage.Entries) -> None:
        for memory_id in memory_ids:
            entries.setdefault(memory_id, {})

    storage.update_entries(mutes_path(project_id), change)


def unmute(project_id: str, memory_id: str) -> None:
    storage.remove_entries(mutes_path(project_id), memory_id)


def reviewed_digests(project_id: str) -> dict[str, str]:
    """Return the digest that each memory had when reviewed, by unmasked id. Never raise."""
    digests = {}
    for memory_id, entry in storage.read_entries(_reviews_path(project_id)).items():
        if isinstance(entry, dict) and isinstance(entry.get("digest"), str):
            digests[memory_id] = entry["digest"]
    return digests


def reviews_problem(project_id: str) -> str | None:
    """Return why the file of reviews cannot be read, or None if nothing is wrong."""
    return storage.file_problem(_reviews_path(project_id))


def record_reviews(project_id: str, digests_by_id: Mapping[str, str]) -> None:
    def change(entries: storage.Entries) -> None:
        for memory_id, digest in digests_by_id.items():
            entries[memory_id] = {"digest": digest}

    storage.update_entries(_reviews_path(project_id), change)


def erase_review(project_id: str, memory_id: str) -> None:
    storage.remove_entries(_reviews_path(project_id), memory_id)


def mutes_path(project_id: str) -> Path:
    return storage.path_for(project_id, "mutes")


def _reviews_path(project_id: str) -> Path:
    return storage.path_for(project_id, "reviews")
