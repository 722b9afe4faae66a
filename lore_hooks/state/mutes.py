"""The notes that a person has kept out of every reminder."""

from pathlib import Path

from lore_hooks.state import storage


def _path(project_id: str) -> Path:
    return storage.path_for(project_id, "mutes")


def read(project_id: str) -> set[str]:
    """The memories' real ids. It never raises."""
    return set(storage.read(_path(project_id)))


def problem(project_id: str) -> str | None:
    return storage.problem(_path(project_id))


def add(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.setdefault(memory_id, {})

    storage.update(_path(project_id), change)


def remove(project_id: str, memory_id: str) -> None:
    def change(entries: storage.Entries) -> None:
        entries.pop(memory_id, None)

    if memory_id in read(project_id):
        storage.update(_path(project_id), change)
