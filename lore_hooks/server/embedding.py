"""Embed the notes that a search had no time for, while the server goes on answering."""

import threading
from contextlib import suppress

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.util.errors import LoreError

_BUSY = threading.Lock()


def catch_up(folder: str) -> None:
    if _BUSY.acquire(blocking=False):
        threading.Thread(target=_embed_all, args=[folder], daemon=True).start()


def _embed_all(folder: str) -> None:
    from lore_hooks.semantic.notes import Embedded

    try:
        # The next search meets the same fault, and reports it.
        with suppress(LoreError, OSError):
            project = open_project(folder)
            for _ in Embedded(project, recall.memories(project)).catch_up():
                pass
            recall.drop_old_vectors(project)
    finally:
        _BUSY.release()
