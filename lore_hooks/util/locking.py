"""Take turns with other lore processes, without leaving a lock file."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_hooks.util import files

_RETRY_SECONDS = 0.01


@contextmanager
def locked(folder: Path, patience: float | None = None) -> Iterator[None]:
    """Hold a lock on the folder itself. The kernel drops it if the process dies.

    With `patience`, waiting for more than so many seconds is a BlockingIOError.
    """
    files.make_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if _lock(descriptor, patience):
            # No other writer is at work now, so these were left by one that was killed.
            for leftover in folder.glob(files.TEMPORARY_PREFIX + "*"):
                with suppress(OSError):
                    leftover.unlink()
        yield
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
