"""Classify SQLite's errors, and build the URI of a database file.

Errors are told apart by their messages, because Python 3.10 does not give their codes.
"""

from pathlib import Path

_BUSY = "database is locked"
_READ_ONLY = "attempt to write a readonly database"
_UNAVAILABLE = (
    _BUSY,
    _READ_ONLY,
    "database table is locked",
    "database schema is locked",
    "database or disk is full",
    "unable to open database file",
    "disk I/O error",
    "access permission denied",
    "locking protocol",
)


def is_busy(error: Exception) -> bool:
    return str(error).startswith(_BUSY)


def is_read_only(error: Exception) -> bool:
    return str(error).startswith(_READ_ONLY)


def is_unavailable(error: Exception) -> bool:
    """Return whether the error means that the database is unusable for now, rather than corrupt."""
    return str(error).startswith(_UNAVAILABLE)


def file_uri(path: Path, mode: str) -> str:
    """Return the URI at which SQLite opens an existing file, with the mode "ro" or "rw"."""
    uri = path.as_uri()
    # SQLite refuses a URI with a host, but accepts a network share's server as part of the path.
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?mode={mode}"
