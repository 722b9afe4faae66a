"""The memories that a person has kept out of every reminder.

The memories that a person has reviewed and kept, each with the digest of its text then.
"""

from pathlib import Path

from lore_hooks.state import storage


def _path_mutes(project_id: str) -> Path:
    return storage.path_for(project_id, "mutes")


def read_mutes(project_id: str) -> set[str]:
    """The memories' real ids. It never raises."""
    return set(storage.read(_path_mutes(project_id)))


def problem_mutes(project_id: str) -> str | None:
    return storage.problem(_path_mutes(project_id))


def add(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.setdefault(memory_id, {})

    storage.update(_path_mutes(project_id), change)


def remove(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.pop(memory_id, None)

    if memory_id in read_mutes(project_id):
        storage.update(_path_mutes(project_id), change)


def _path(project_id: str) -> Path:
    return storage.path_for(project_id, "reviews")


def read(project_id: str) -> dict[str, str]:
    """The digests, by the memories' real ids. It never raises."""
    digests = {}
    for memory_id, entry in storage.read(_path(project_id)).items():
        if isinstance(entry, dict) and isinstance(entry.get("digest"), str):
            digests[memory_id] = entry["digest"]
    return digests


def problem(project_id: str) -> str | None:
    return storage.problem(_path(project_id))


def keep(project_id: str, memory_id: str, digest: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries[memory_id] = {"digest": digest}

    storage.update(_path(project_id), change)


def erase(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.pop(memory_id, None)

    if memory_id in storage.read(_path(project_id)):
        storage.update(_path(project_id), change)
