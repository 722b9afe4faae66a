"""What a refresh found to be different from the mirror."""

from typing import NamedTuple

from lore_hooks.memories.survey import Place


class Report(NamedTuple):
    """It covers the project's memories and each store's `MEMORY.md`.

    To a new or rebuilt mirror, every file is added.
    """

    added: list[Place]
    changed: list[Place]
    deleted: list[Place]
    # Out of the mirror, but not known to be gone: its store is switched off, untrusted,
    # unreadable or no longer the one in use, or the file itself cannot be read.
    not_looked_at: list[Place]
    # One for each file that cannot be read.
    warnings: list[str]

    @classmethod
    def empty(cls) -> "Report":
        return cls([], [], [], [], [])
