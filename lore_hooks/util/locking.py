"""Lock a folder against other lore processes, without leaving a lock file.

The filelock library is not used, because its locks would not exclude an older lore that a
repository pins through pre-commit.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_hooks.util import files, system, text

_RETRY_SECONDS = 0.01


@contextmanager
def locked(folder: Path, timeout: float | None = None) -> Iterator[None]:
    """Hold a lock on the folder itself. The kernel releases it if the process dies.

    Raise BlockingIOError after waiting for `timeout` seconds. With None, wait without limit.
    Where the file system has no locks, the block runs unlocked.
    """
    files.make_folder(folder)
    hold = _named_lock if system.IS_WINDOWS else _descriptor_lock
    with hold(folder, timeout) as is_held:
        if is_held:
            # No other writer is at work now, so these were left by one that was killed.
            for leftover in folder.glob(files.TEMPORARY_PREFIX + "*"):
                with suppress(OSError):
                    leftover.unlink()
        yield


@contextmanager
def _named_lock(folder: Path, timeout: float | None) -> Iterator[bool]:
    """Hold a mutex named after the folder, because Windows cannot lock a folder."""
    from lore_hooks.util import windows

    name = text.digest(os.fsencode(os.path.normcase(os.path.realpath(folder))))
    with windows.mutex(f"lore-{name}", timeout) as is_held:
        yield is_held


@contextmanager
def _descriptor_lock(folder: Path, timeout: float | None) -> Iterator[bool]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield _lock(descriptor, timeout)
    finally:
        os.close(descriptor)


def _lock(descriptor: int, timeout: float | None) -> bool:
    """Take the lock. Return False where folders cannot be locked, as on some network mounts."""
    import fcntl  # Windows does not have it.

    flags = fcntl.LOCK_EX if timeout is None else fcntl.LOCK_EX | fcntl.LOCK_NB
    deadline = time.monotonic() + (timeout or 0)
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
