"""Take turns with other lore processes, without leaving a lock file."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_hooks.util import files, system

_RETRY_SECONDS = 0.01


@contextmanager
def locked(folder: Path, patience: float | None = None) -> Iterator[None]:
    """Hold a lock on the folder itself. The kernel drops it if the process dies.

    With `patience`, waiting for more than so many seconds is a BlockingIOError.
    """
    files.make_folder(folder)
    hold = _descriptor_lock
    if system.IS_WINDOWS:
        hold = _named_lock
    with hold(folder, patience) as is_held:
        if is_held:
            # No other writer is at work now, so these were left by one that was killed.
            for leftover in folder.glob(files.TEMPORARY_PREFIX + "*"):
                with suppress(OSError):
                    leftover.unlink()
        yield


@contextmanager
def _named_lock(folder: Path, patience: float | None) -> Iterator[bool]:
    """Windows cannot lock a folder, so the lock is one of its own, named after the folder."""
    from lore_hooks.util import text, windows

    name = text.digest(os.fsencode(os.path.normcase(os.path.realpath(folder))))
    with windows.mutex(f"lore-{name}", patience) as is_held:
        yield is_held


@contextmanager
def _descriptor_lock(folder: Path, patience: float | None) -> Iterator[bool]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield _lock(descriptor, patience)
    finally:
        os.close(descriptor)


def _lock(descriptor: int, patience: float | None) -> bool:
    """False where a folder cannot be locked, as on some network file systems."""
    import fcntl

    flags = fcntl.LOCK_EX
    if patience is not None:
        flags |= fcntl.LOCK_NB
    deadline = time.monotonic() + (patience or 0)
    while True:
        try:
            fcntl.flock(descriptor, flags)
            return True
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)
        except OSError:
            return False
