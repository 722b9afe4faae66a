"""Calls to Windows that Python does not offer. No other system loads this."""

import ctypes
import errno
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_ulong, c_void_p
from functools import cache
from typing import Any

_STEP_MILLISECONDS = 10
_WAIT_DONE = 0
_WAIT_OWNER_DIED = 0x80
_WAIT_TIMED_OUT = 0x102
_ESCAPE_CODES = 4


@cache
def _kernel() -> Any:
    if sys.platform != "win32":
        raise OSError("this is not Windows")
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateMutexW.restype = c_void_p
    return kernel


def _handle(descriptor: int) -> c_void_p:
    if sys.platform != "win32":
        raise OSError("this is not Windows")
    import msvcrt

    return c_void_p(msvcrt.get_osfhandle(descriptor))


@contextmanager
def mutex(name: str, patience: float | None) -> Iterator[bool]:
    """Gives False if it cannot be had, as when another user has made it."""
    handle = c_void_p(_kernel().CreateMutexW(None, False, f"Global\\{name}"))
    if not handle:
        yield False
        return
    try:
        yield _acquire(handle, patience)
    finally:
        _kernel().ReleaseMutex(handle)
        _kernel().CloseHandle(handle)


def _acquire(handle: c_void_p, patience: float | None) -> bool:
    start = time.monotonic()
    while True:
        # In steps, because Ctrl-C does not end the wait.
        outcome = _kernel().WaitForSingleObject(handle, _STEP_MILLISECONDS)
        if outcome != _WAIT_TIMED_OUT:
            return outcome in (_WAIT_DONE, _WAIT_OWNER_DIED)
        if patience is not None and time.monotonic() - start > patience:
            raise BlockingIOError(errno.EAGAIN, "another lore process has the lock")


def exit_after(seconds: float) -> Callable[[], object] | None:
    """Have Windows call `ExitProcess(0)` in a thread of its own. Returns what cancels that."""
    kernel = _kernel()
    timer = c_void_p()
    delay = int(seconds * 1000)
    if not kernel.CreateTimerQueueTimer(byref(timer), None, kernel.ExitProcess, None, delay, 0, 0):
        return None
    return lambda: kernel.DeleteTimerQueueTimer(None, timer, None)


def allow_escape_codes(descriptor: int) -> None:
    mode = c_ulong()
    if _kernel().GetConsoleMode(_handle(descriptor), byref(mode)):
        _kernel().SetConsoleMode(_handle(descriptor), mode.value | _ESCAPE_CODES)


def has_input(seconds: float) -> bool:
    end = time.monotonic() + seconds
    waiting = c_ulong()
    # It fails for a file and for a closed pipe, and reading those does not block.
    while _kernel().PeekNamedPipe(_handle(0), None, 0, None, byref(waiting), None):
        if waiting.value:
            break
        if time.monotonic() > end:
            return False
        time.sleep(_STEP_MILLISECONDS / 1000)
    return True
