"""Log the reminders that hooks lately showed, for `lore reminders`. Secrets are always masked."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories.memory import masked_id
from lore_hooks.state import clock, storage
from lore_hooks.util import times

MAX_ENTRIES = 400
KEPT_DAYS = 14
LOCK_SECONDS = 0.3
# The forms of a reminder: the memory's text, or only its name and description.
TEXT = "text"
LINE = "line"
# The form of a memory that was the reason for refusing a tool call.
REFUSAL = "refusal"
# The `agent` of the git hooks' reminders.
GIT = "git"


class Entry(NamedTuple):
    """One reminder that was shown."""

    time: float
    id: str
    name: str
    agent: str
    # The kind of event that led to the reminder, or of the call that was refused.
    after: str
    reason: str
    form: str = TEXT


def read(project_id: str) -> list[Entry]:
    """Return the recent reminders, newest first."""
    return _masked(_recent_entries(storage.read_entries(_path(project_id)), time.time()))


def add(project_id: str, new: Sequence[Entry]) -> None:
    """Add reminders to the log, and drop those that are too old or too many."""
    now = clock.read(project_id, _path(project_id))

    def change(entries: storage.Entries) -> None:
        kept = _masked([*new, *_recent_entries(entries, now.earliest)][:MAX_ENTRIES])
        entries.clear()
        for one in kept:
            entries.setdefault(one.id, []).append(one)

    storage.update_entries(_path(project_id), change, LOCK_SECONDS, durable=False)


def erase(project_id: str, memory_id: str) -> None:
    """Erase one memory from the log, under its real id and its masked one."""
    storage.remove_entries(_path(project_id), memory_id, masked_id(memory_id))


def _path(project_id: str) -> Path:
    return storage.path_for(project_id, "reminders")


def _recent_entries(entries: storage.Entries, now: float) -> list[Entry]:
    oldest = now - KEPT_DAYS * times.DAY
    found = []
    for rows in entries.values():
        if isinstance(rows, list):
            found += [Entry(*row) for row in rows if _is_valid_row(row)]
    return sorted((one for one in found if one.time > oldest), reverse=True)


def _is_valid_row(row: object) -> bool:
    # Earlier releases wrote no form.
    if not isinstance(row, list) or len(row) not in (6, 7):
        return False
    return storage.is_time(row[0]) and all(isinstance(field, str) for field in row[1:])


def _masked(entries: list[Entry]) -> list[Entry]:
    """Return the entries with secrets masked. An older lore may have logged some unmasked."""
    # One search of the whole log is much quicker than three for each entry.
    if not masking.find_secrets(
        "\n".join(f"{one.id}\n{one.name}\n{one.reason}" for one in entries)
    ):
        return entries
    return [
        one._replace(
            id=masked_id(one.id), name=masking.mask(one.name), reason=masking.mask(one.reason)
        )
        for one in entries
    ]
