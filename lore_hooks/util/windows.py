"""Call the parts of the Windows API that Python does not offer. Only Windows imports this."""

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
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4


@contextmanager
def mutex(name: str, timeout: float | None) -> Iterator[bool]:
    """Hold a system-wide mutex, and yield whether it is held.

    It cannot be held if another user created it. Raise BlockingIOError after `timeout` seconds.
    """
    handle = c_void_p(_kernel32().CreateMutexW(None, False, f"Global\\{name}"))
    if not handle:
        yield False
        return
    try:
        yield _acquire(handle, timeout)
    finally:
        _kernel32().ReleaseMutex(handle)
        _kernel32().CloseHandle(handle)


def exit_after(seconds: float) -> Callable[[], object] | None:
    """Have Windows call `ExitProcess(0)` from a thread of its own after `seconds`.

    Return a function that cancels the timer, or None if it could not be created.
    """
    kernel = _kernel32()
    timer = c_void_p()
    delay = int(seconds * 1000)
    if not kernel.CreateTimerQueueTimer(byref(timer), None, kernel.ExitProcess, None, delay, 0, 0):
        return None
    return lambda: kernel.DeleteTimerQueueTimer(None, timer, None)


def allow_escape_codes(descriptor: int) -> None:
    """Make a console interpret ANSI escape codes."""
    mode = c_ulong()
    if _kernel32().GetConsoleMode(_handle(descriptor), byref(mode)):
        _kernel32().SetConsoleMode(
            _handle(descriptor), mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING
        )


def has_input(seconds: float) -> bool:
    """Return whether standard input becomes readable, or ends, within `seconds`."""
    end = time.monotonic() + seconds
    waiting = c_ulong()
    # The call fails for a file and for a closed pipe, and reading those does not block.
    while _kernel32().PeekNamedPipe(_handle(0), None, 0, None, byref(waiting), None):
        if waiting.value:
            break
        if time.monotonic() > end:
            return False
        time.sleep(_STEP_MILLISECONDS / 1000)
    return True


@cache
def _kernel32() -> Any:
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


def _acquire(handle: c_void_p, timeout: float | None) -> bool:
    start = time.monotonic()
    while True:
        # Wait in short steps, because Ctrl-C does not interrupt a wait.
        outcome = _kernel32().WaitForSingleObject(handle, _STEP_MILLISECONDS)
        if outcome != _WAIT_TIMED_OUT:
            return outcome in (_WAIT_DONE, _WAIT_OWNER_DIED)
        if timeout is not None and time.monotonic() - start > timeout:
            raise BlockingIOError(errno.EAGAIN, "another lore process has the lock")
