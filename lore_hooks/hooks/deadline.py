"""End a hook on time, whatever it is doing. SQLite and lore's own writes survive that.

Idle hooks load this too, so it imports only what Python has already loaded.
"""

import _thread
import os

from lore_hooks.util import activity

# With Python's start-up, this makes two seconds.
MAX_SECONDS = 1.8
VARIABLE = "LORE_HOOK_SECONDS"
LATE = b"lore: out of time; the next run carries on from here\n"
INDEXING = b"lore: still indexing the notes; the next run carries on, and `lore list` finishes\n"

_ONE_DAY = 86_400


def seconds(default: float = MAX_SECONDS) -> float:
    try:
        chosen = float(os.environ[VARIABLE])
    except (KeyError, ValueError):
        return default
    if 0 < chosen <= _ONE_DAY:
        return chosen
    return default


class Watchdog:
    """A thread that ends the process if the `with` block is late.

    An alarm would not do: Python handles none while a read from a stalled mount blocks.
    """

    def __init__(self, default: float = MAX_SECONDS) -> None:
        self._default = default
        self._working = _thread.allocate_lock()
        self._watching = _thread.allocate_lock()

    def __enter__(self) -> None:
        self._working.acquire()
        self._watching.acquire()
        try:
            _thread.start_new_thread(self._watch, ())
        except RuntimeError:
            # Without a thread, run with no limit: the message file still has to be cleaned.
            self._watching.release()

    def __exit__(self, *error: object) -> None:
        self._working.release()
        self._watching.acquire()

    def _watch(self) -> None:
        if self._working.acquire(timeout=seconds(self._default)):
            self._watching.release()
            return
        message = LATE
        if activity.is_indexing:
            message = INDEXING
        try:
            os.write(2, message)
        finally:
            os._exit(0)
