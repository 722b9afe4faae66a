"""End a hook on time, whatever it is doing. SQLite and lore's own writes survive that."""

import os
import threading
import time
from contextlib import suppress
from contextvars import ContextVar

from lore_hooks.util import activity

# With Python's start-up, this makes two seconds.
MAX_SECONDS = 1.8
VARIABLE = "LORE_HOOK_SECONDS"
LATE = b"lore: out of time; the next run carries on from here\n"
INDEXING = b"lore: still indexing the notes; the next run carries on, and `lore list` finishes\n"

_ONE_DAY = 86_400
_ends_at = ContextVar("ends_at", default=float("inf"))


def seconds(default: float = MAX_SECONDS) -> float:
    try:
        chosen = float(os.environ[VARIABLE])
    except (KeyError, ValueError):
        return default
    if 0 < chosen <= _ONE_DAY:
        return chosen
    return default


def remaining() -> float:
    """Return the seconds until the watchdog ends the process. Without one, that is infinite."""
    return _ends_at.get() - time.monotonic()


class Watchdog:
    """A thread that ends the process if the `with` block is late.

    An alarm would not do: Python handles none while a read from a stalled mount blocks.
    """

    def __init__(self, default: float = MAX_SECONDS) -> None:
        self._timer = threading.Timer(seconds(default), _end_process)

    def __enter__(self) -> None:
        self._token = _ends_at.set(time.monotonic() + self._timer.interval)
        # Without a thread, run with no limit: the message file still has to be cleaned.
        with suppress(RuntimeError):
            self._timer.start()

    def __exit__(self, *error: object) -> None:
        self._timer.cancel()
        _ends_at.reset(self._token)


def _end_process() -> None:
    try:
        os.write(2, INDEXING if activity.is_indexing else LATE)
    finally:
        os._exit(0)
