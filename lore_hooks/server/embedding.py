"""Embed the notes that a search had no time for, while the server goes on answering."""

import threading
from contextlib import suppress
from pathlib import Path

from lore_hooks import recall
from lore_hooks.project import Project, open_project
from lore_hooks.semantic import location
from lore_hooks.util.errors import LoreError

_BUSY = threading.Lock()


def catch_up(project: Project) -> None:
    folder = location.model_folder(project)
    if folder and project.lacks_vectors and _BUSY.acquire(blocking=False):
        arguments = [project.layout.start, folder]
        threading.Thread(target=_embed_all, args=arguments, daemon=True).start()


def _embed_all(start: str, folder: Path) -> None:
    from lore_hooks.semantic.similarity import Embedded

    try:
        # The next search meets the same fault, and reports it.
        with suppress(LoreError, OSError):
            project = open_project(start)
            for _ in Embedded(project, folder, recall.memories(project)).catch_up():
                pass
            recall.drop_old_vectors(project)
    finally:
        _BUSY.release()
