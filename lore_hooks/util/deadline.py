"""End a hook on time, whatever it is doing. SQLite and lore's own writes survive that.

There are two limits. `Watchdog` is a Python thread, which prints why the process ends.
`hard_limit` is a timer of the system's, for when C code keeps that thread from running.
"""

import faulthandler
import os
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

# With Python's start-up, this makes two seconds.
MAX_SECONDS = 1.8
VARIABLE = "LORE_HOOK_SECONDS"
LATE = b"lore: out of time; the next run carries on, and `lore list` finishes a first index\n"

# The hard limit comes this much after the watchdog's, because only the watchdog prints a message.
GRACE_SECONDS = 0.15

_ONE_DAY = 86_400
# These three are from Linux's C headers.
_CLOCK_MONOTONIC = 1
_SIGEV_THREAD = 2
_SIGEVENT_BYTES = 64

_Cancel = Callable[[], object]

_ends_at = ContextVar("ends_at", default=float("inf"))


class Watchdog:
    """A thread that ends the process if the `with` block runs past the time limit.

    SIGALRM would not work: Python handles no signal while a read from a stalled mount blocks.
    """

    def __init__(self, default: float = MAX_SECONDS, notice: bytes = LATE) -> None:
        self._timer = threading.Timer(time_limit(default), _end_process, [notice])

    def __enter__(self) -> None:
        self._token = _ends_at.set(time.monotonic() + self._timer.interval)
        # If no thread can be started, run with no limit: the commit message still needs cleaning.
        with suppress(RuntimeError):
            self._timer.start()

    def __exit__(self, *error: object) -> None:
        self._timer.cancel()
        _ends_at.reset(self._token)


def time_limit(default: float = MAX_SECONDS) -> float:
    """Return the seconds that a hook may take: LORE_HOOK_SECONDS if valid, or else `default`."""
    try:
        chosen = float(os.environ[VARIABLE])
    except (KeyError, ValueError):
        return default
    return chosen if 0 < chosen <= _ONE_DAY else default


def remaining() -> float:
    """Return the seconds until the watchdog ends the process, or infinity if none is running."""
    return _ends_at.get() - time.monotonic()


@contextmanager
def hard_limit(default: float = MAX_SECONDS) -> Iterator[None]:
    """End the process just after the watchdog should have, or after the limit if there is none."""
    left = min(time_limit(default), remaining())
    seconds = max(left, 0) + GRACE_SECONDS
    cancel = _start_kernel_timer(seconds) or _start_fault_timer(seconds)
    try:
        yield
    finally:
        cancel()


def _end_process(notice: bytes) -> None:
    try:
        os.write(2, notice)
    finally:
        os._exit(0)


def _start_kernel_timer(seconds: float) -> _Cancel | None:
    """Have the system exit with status 0 from a new thread, which needs nothing from Python.

    Return a function that cancels the timer, or None if the system has no such timer.
    """
    if sys.platform == "win32":
        from lore_hooks.util import windows

        return windows.exit_after(seconds)
    if sys.platform != "linux":
        return None
    try:
        import ctypes

        libc = ctypes.CDLL(None)
        if not hasattr(libc, "timer_create"):
            libc = ctypes.CDLL("librt.so.1")  # Where it lives before glibc 2.34.
    except (ImportError, OSError):
        return None
    exit_function = ctypes.cast(libc._exit, ctypes.c_void_p).value
    # A `struct sigevent`: the function's argument, no signal, how to notify, and the function.
    event = struct.pack("PiiP", 0, 0, _SIGEV_THREAD, exit_function).ljust(_SIGEVENT_BYTES, b"\0")
    timer = ctypes.c_void_p()
    if libc.timer_create(_CLOCK_MONOTONIC, event, ctypes.byref(timer)) != 0:
        return None
    # A `struct itimerspec`: no repeat, then the delay.
    delay = struct.pack("llll", 0, 0, int(seconds), int(seconds % 1 * 10**9))
    libc.timer_settime(timer, 0, delay, None)
    return lambda: libc.timer_delete(timer)


def _start_fault_timer(seconds: float) -> _Cancel:
    """Start faulthandler's timer, which works on every system but can only exit with status 1."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
    return faulthandler.cancel_dump_traceback_later
