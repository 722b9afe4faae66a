"""Paths as the agents spell them, and as Python does.

The agents read a path's bytes as UTF-8 in every locale. Python reads them in the locale's
encoding. So a path is converted whenever it comes from an agent's file or is compared with one.
"""

import os
import unicodedata


def to_text(path: str) -> str:
    """A path from the system, as an agent would write it."""
    try:
        return os.fsencode(path).decode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return path  # The system cannot have given this, so it is text already.


def to_path(text: str) -> str:
    """A path that an agent wrote, as the system's functions take it."""
    try:
        data = text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        # JSON can spell half a character, which the agents turn into U+FFFD.
        data = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    return os.fsdecode(data)


def composed(path: str) -> str:
    """The path with each accent joined to its letter (NFC)."""
    if path.isascii():
        return path
    return to_path(unicodedata.normalize("NFC", to_text(path)))
