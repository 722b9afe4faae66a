"""Look at a few places in a large file without reading the rest."""

import mmap
import os


def open_mapped(path: str) -> mmap.mmap:
    """An OSError for a file that is missing, empty, or not a regular file."""
    # Opening a FIFO would otherwise wait for a writer.
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
    try:
        return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    except ValueError as error:
        raise OSError(None, str(error), path) from None
    finally:
        os.close(descriptor)
