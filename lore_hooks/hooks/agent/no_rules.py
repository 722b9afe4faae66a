"""Remember that a folder's project has no rules, so that the guard need not load lore.

This is part of the hook's idle check, so it imports nothing of lore's. A record holds a checksum
of the state of everything that could bring a rule. It never holds a rule, so losing it costs only
time. It also expires, because a few causes, such as trust given in Claude Code, are not watched.
"""

import json
import os
import time
import zlib

VERSION = 1
TTL_SECONDS = 300
# A file this fresh can change again without its times changing.
SETTLE_NANOSECONDS = 2_000_000_000

# The times of modification and change, the size and the inode. Empty for a path that is missing.
_Stamp = tuple[int, ...]


class Sources:
    """What could bring a project a rule. It is no NamedTuple, because `typing` is slow to load."""

    def __init__(self, variables: list[str], paths: list[str], folders: list[str]) -> None:
        self.variables = variables
        # Files and folders, which need not exist.
        self.paths = paths
        # The Markdown files in these are watched too, without their names being recorded.
        self.folders = folders


def is_known(agent: str, folder: str) -> bool:
    """Return whether the folder's project had no rules, and nothing has changed since."""
    try:
        with open(path_for(agent, folder), "rb") as file:
            record = json.load(file)
        if record["version"] != VERSION or not 0 <= time.time() - record["time"] < TTL_SECONDS:
            return False
        sources = Sources(**record["sources"])
        return bool(record["checksum"] == _checksum(folder, sources, _stamps(sources)))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def make_record(folder: str, sources: Sources, read_at_ns: int) -> bytes | None:
    """Return the record for sources that had no rules when they were read.

    Return None if one of them changed so lately that the reading may have missed it.
    """
    stamps = _stamps(sources)
    recent = range(read_at_ns - SETTLE_NANOSECONDS, time.time_ns() + SETTLE_NANOSECONDS)
    if any(moment in recent for stamp in stamps for moment in stamp[:2]):
        return None
    record = {"version": VERSION, "time": time.time(), "sources": vars(sources)}
    return json.dumps(record | {"checksum": _checksum(folder, sources, stamps)}).encode()


def path_for(agent: str, folder: str) -> str:
    """Return the record's path. Each agent has its own, because their environments differ."""
    # This repeats `dirs.cache`, whose imports take longer than the whole check.
    cache = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(cache):
        cache = os.path.join(os.path.expanduser("~"), ".cache")
    return os.path.join(cache, "lore", "no-rules", f"{_crc([agent, folder]):08x}.json")


def _checksum(folder: str, sources: Sources, stamps: list[_Stamp]) -> int:
    values = [os.environ.get(name) for name in sources.variables]
    return _crc([os.path.realpath(folder), values, stamps])


def _crc(value: object) -> int:
    # hashlib would load OpenSSL.
    return zlib.crc32(ascii(value).encode())


def _stamps(sources: Sources) -> list[_Stamp]:
    paths = sources.paths + sources.folders
    for folder in sources.folders:
        names = sorted(os.listdir(folder))
        paths += [f"{folder}{os.sep}{name}" for name in names if name[-3:].lower() == ".md"]
    return [_stamp(path) for path in paths]


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
