"""Tell SQLite's errors apart by their words, because Python 3.10 does not give their codes."""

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
    """Whether the file cannot be used just now, though it may be whole."""
    return str(error).startswith(_UNAVAILABLE)


def file_uri(path: Path, mode: str) -> str:
    """The address at which SQLite opens a file that exists, with the mode "ro" or "rw"."""
    address = path.as_uri()
    # SQLite refuses a host, but takes a network share's as the start of the path.
    if not address.startswith("file:///"):
        address = address.replace("file://", "file:////", 1)
    return f"{address}?mode={mode}"
