from pathlib import Path


def of(path: Path, mode: str) -> str:
    """The address at which SQLite opens a file that exists, with the mode "ro" or "rw"."""
    address = path.as_uri()
    # SQLite refuses a host, but takes a network share's as the start of the path.
    if not address.startswith("file:///"):
        address = address.replace("file://", "file:////", 1)
    return f"{address}?mode={mode}"
