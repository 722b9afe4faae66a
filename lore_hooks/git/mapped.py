"""Look at a few places in a large file without reading the rest."""

import mmap
import os

from lore_hooks.util import files


def open_mapped(path: str) -> mmap.mmap:
    """An OSError for a file that is missing, empty, or not a regular file."""
    descriptor = os.open(path, files.READ_FLAGS)
    try:
        return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    except ValueError as error:
        raise OSError(None, str(error), path) from None
    finally:
        os.close(descriptor)
