"""The notes that a person has kept out of every reminder."""

from pathlib import Path

from lore_hooks.state import _documents


def _path(project_id: str) -> Path:
    return _documents.path_for(project_id, "mutes")


def read(project_id: str) -> set[str]:
    """The memories' real ids. It never raises."""
    return set(_documents.read(_path(project_id)))


def problem(project_id: str) -> str | None:
    return _documents.problem(_path(project_id))


def add(project_id: str, memory_id: str) -> None:
    def change(entries: _documents.Entries) -> None:
        entries.setdefault(memory_id, {})

    _documents.update(_path(project_id), change)


def remove(project_id: str, memory_id: str) -> None:
    def change(entries: _documents.Entries) -> None:
        entries.pop(memory_id, None)

    if memory_id in read(project_id):
        _documents.update(_path(project_id), change)
