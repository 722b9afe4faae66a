"""A second time limit, for when C code keeps the watchdog's thread from running."""

import faulthandler
import os
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lore_hooks.util import deadline

# The watchdog goes first if it can, because only it can say what happened.
GRACE_SECONDS = 0.15

_CLOCK_MONOTONIC = 1
_SIGEV_THREAD = 2
_SIGEVENT_BYTES = 64

Cancel = Callable[[], object]


@contextmanager
def armed(default: float = deadline.MAX_SECONDS) -> Iterator[None]:
    """End the process just after the watchdog should have, or after the limit if there is none."""
    left = min(deadline.seconds(default), deadline.remaining())
    seconds = max(left, 0) + GRACE_SECONDS
    cancel = _start_kernel_timer(seconds) or _start_fault_timer(seconds)
    try:
        yield
    finally:
        cancel()


def _start_kernel_timer(seconds: float) -> Cancel | None:
    """Have the system exit with status 0 from a new thread, which needs nothing from Python."""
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


def _start_fault_timer(seconds: float) -> Cancel:
    """Python's own timer works on every system, but can only exit with status 1."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
    return faulthandler.cancel_dump_traceback_later
