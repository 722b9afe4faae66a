"""Open a folder, to look at many of its files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lore_hooks.util import system


class Folder(NamedTuple):
    # The same by whichever link it was reached.
    identity: object
    # A file in it is `prefix + name`, from `descriptor`.
    prefix: str
    descriptor: int | None

    def names(self) -> list[str]:
        if self.descriptor is None:
            return os.listdir(self.prefix)
        return os.listdir(self.descriptor)


@contextmanager
def opened(path: str) -> Iterator[Folder]:
    if system.IS_WINDOWS:
        # It cannot open a folder, and on some drives every inode is 0.
        yield Folder(os.path.realpath(path), path + os.sep, None)
        return
    # Through a descriptor, the kernel need not walk the whole path again for each file.
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        status = os.fstat(descriptor)
        yield Folder((status.st_dev, status.st_ino), "", descriptor)
    finally:
        os.close(descriptor)
