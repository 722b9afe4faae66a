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
    """Two bounds on the real time."""

    # Measure ages up to this, which a clock that is ahead does not move.
    earliest: float
    # Date records with this, which a clock that is behind does not move.
    latest: float
    is_behind: bool


class _Readings(NamedTuple):
    confirmed: float
    unconfirmed: float
    highest: float


def read(project_id: str, records: Path) -> TimeBounds:
    """Read the clock and remember the reading. It never raises.

    The time of the file `records` stands in for earlier readings while there are none.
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
