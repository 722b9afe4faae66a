"""Take turns with other lore processes, without leaving a lock file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_hooks import files


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a lock on the folder itself. The kernel drops it if the process dies."""
    import fcntl

    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # No other writer is at work now, so these were left by one that was killed.
            for leftover in folder.glob(files.TEMPORARY_PREFIX + "*"):
                leftover.unlink()
        yield
    finally:
        os.close(descriptor)
