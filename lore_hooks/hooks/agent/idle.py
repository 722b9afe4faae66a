"""A short-lived mark for a folder in which the hook has nothing to show.

Finding the stores takes as long as starting Python, so it is not done again at every file read.
This module imports next to nothing, for the same reason.
"""

import os
import time
import zlib

from lore_hooks.util import files

# A store that is not watched, such as a new one of another agent, is found after so long.
SECONDS = 60


def _folder() -> str:
    # As `dirs.cache`, which would import pathlib.
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.cache")
    return os.path.join(base, "lore", "idle")


def _path(agent: str, folder: str) -> str:
    return os.path.join(_folder(), str(zlib.crc32(os.fsencode(f"{agent} {folder}"))))


def describe(folder: str, watched: list[str]) -> bytes:
    """A mark's contents, which differ once one of the watched paths has changed."""
    fields = [folder]
    for path in watched:
        try:
            changed = os.stat(path).st_mtime_ns
        except OSError:
            changed = 0
        fields += [path, str(changed)]
    return os.fsencode("\0".join(fields))


def is_marked(agent: str, folder: str) -> bool:
    path = _path(agent, folder)
    try:
        age = time.time() - os.stat(path).st_mtime
        data = files.read(path)
    except OSError:
        return False
    watched = os.fsdecode(data).split("\0")[1::2]
    return abs(age) < SECONDS and data == describe(folder, watched)


def mark(agent: str, folder: str, description: bytes) -> None:
    files.make_folder(os.path.dirname(_folder()), 0o700)
    files.make_folder(_folder(), 0o700)
    with os.scandir(_folder()) as entries:
        for entry in entries:
            if time.time() - entry.stat().st_mtime > SECONDS:
                os.unlink(entry.path)
    files.replace(_path(agent, folder), description, 0o600, durable=False)
