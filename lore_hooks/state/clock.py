"""The times by which a project's records expire, chosen so that a wrong clock expires nothing.

One reading cannot tell a wrong clock from a long absence. So a reading counts as confirmed only
once the clock has run on from it for a day, without going back before it.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lore_hooks.state import storage
from lore_hooks.util import times
from lore_hooks.util.errors import LoreError

CONFIRM_SECONDS = times.DAY
_KEY = "readings"


class TimeBounds(NamedTuple):
    """A lower and an upper bound on the real time."""

    # Use this to measure ages. A clock that is ahead does not affect it.
    earliest: float
    # Use this to date records. A clock that is behind does not affect it.
    latest: float
    is_behind: bool


class _Readings(NamedTuple):
    confirmed: float
    unconfirmed: float
    highest: float


def read(project_id: str, records: Path) -> TimeBounds:
    """Read the clock, record the reading, and return bounds on the real time. Never raise.

    Until there are earlier readings, the modification time of the file `records` stands in for
    them.
    """
    now = time.time()
    path = storage.path_for(project_id, "clock")
    before = _load(path)
    after = _advance(before or _Readings(0, now, max(now, _modified(records))), now)
    if after != before:
        with suppress(OSError, LoreError):
            storage.update_entries(
                path,
                lambda entries: entries.update({_KEY: after._asdict()}),
                storage.SHORT_LOCK_SECONDS,
            )
    return TimeBounds(min(now, after.confirmed), max(now, after.highest), now < after.highest)


def _advance(readings: _Readings, now: float) -> _Readings:
    """Return the readings, updated with a new reading of the clock."""
    if now < readings.unconfirmed:
        return readings._replace(unconfirmed=now)
    if now < readings.unconfirmed + CONFIRM_SECONDS:
        return readings
    if now < readings.confirmed:
        return readings._replace(unconfirmed=now)
    # A higher reading than this one came from a clock that was ahead, and is dropped.
    return _Readings(max(readings.confirmed, readings.unconfirmed), now, now)


def _load(path: Path) -> _Readings | None:
    entry = storage.read_entries(path).get(_KEY)
    if isinstance(entry, dict) and all(storage.is_time(entry.get(k)) for k in _Readings._fields):
        return _Readings._make(entry[key] for key in _Readings._fields)
    return None


def _modified(path: Path) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0
