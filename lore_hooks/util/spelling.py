"""Paths as the agents spell them, and as Python does.

The agents read a path's bytes as UTF-8 in every locale. Python reads them in the locale's
encoding. So a path is converted whenever it comes from an agent's file or is compared with one.

On macOS and Windows one path has many spellings. The file system is asked only about two that
differ in nothing but case and accents, so the usual comparison costs no system call.
"""

import os
import sys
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


def to_nfc(path: str) -> str:
    """The path with each accent joined to its letter (NFC)."""
    if path.isascii():
        return path
    return to_path(unicodedata.normalize("NFC", to_text(path)))


def normalize_windows(path: str) -> str:
    """On Windows, the path with backslashes only and without the prefix for long paths."""
    if sys.platform != "win32":
        return path
    path = path.replace("/", "\\")
    if path[:8].upper() == "\\\\?\\UNC\\":
        return "\\\\" + path[8:]
    if path.startswith("\\\\?\\") and path[5:6] == ":":
        return path[4:]
    return path


def realpath(path: str) -> str:
    """The path without symbolic links, spelled plainly."""
    return normalize_windows(os.path.realpath(path))


def comparison_key(path: str) -> str:
    """What all spellings of a path have in common. Two paths may have it in common too."""
    return to_nfc(normalize_windows(path)).casefold()


def is_same_path(one: str, other: str) -> bool:
    """Whether these are spellings of one path. A symbolic link and its target are not."""
    if one == other:
        return True
    if comparison_key(one) != comparison_key(other):
        return False
    one = normalize_windows(one)
    other = normalize_windows(other)
    # Each folder on the way has its own rule, since it may be on another file system.
    while one != other:
        one_parent, one_name = os.path.split(one)
        other_parent, other_name = os.path.split(other)
        if one_parent == one:
            return True  # Only the case of the drive differs.
        if one_name != other_name and not _is_one_entry(one, other):
            return False
        one = one_parent
        other = other_parent
    return True


def _is_one_entry(one: str, other: str) -> bool:
    try:
        return os.path.samestat(os.lstat(one), os.lstat(other))
    except (OSError, ValueError):
        if os.path.lexists(one) or os.path.lexists(other):
            return False
        # Nothing is left to ask. On Windows, case hardly ever counts.
        return os.path.normcase(one) == os.path.normcase(other)


def as_stored(path: str, below: str = "") -> str:
    """An absolute path with each name past `below` spelled as its folder lists it."""
    if sys.platform not in ("darwin", "win32"):
        return path
    names = []
    while len(path) > len(below) and path != os.path.dirname(path):
        path, name = os.path.split(path)
        names.append(name)
    for name in reversed(names):
        path = _stored_entry(path, name)
    return path


def canonical(path: str | os.PathLike[str]) -> str:
    """The one spelling of a path that exists, without symbolic links."""
    return as_stored(realpath(os.fspath(path)))


def _stored_entry(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    try:
        listed = os.listdir(folder)
    except (OSError, ValueError):
        return path
    if name in listed:
        return path
    for entry in listed:
        if is_same_path(os.path.join(folder, entry), path):
            return os.path.join(folder, entry)
    return path


def for_git(path: str) -> str:
    """A relative path as git spells it: with slashes, and on macOS with composed accents."""
    if sys.platform == "darwin":
        return to_nfc(path)
    return path.replace(os.sep, "/")


def in_checkout(path: str, checkout: str) -> str:
    """An absolute path below `checkout`, as git names it."""
    return for_git(os.path.relpath(as_stored(path, below=checkout), checkout))


def from_uri(path: str, host: str = "") -> str:
    """The unquoted path of a URI. On Windows, the host of a file's URI serves a network share."""
    if sys.platform != "win32":
        return path
    if path[:1] == "/" and path[2:3] == ":":
        return normalize_windows(path[1:])
    if host[1:] == ":":
        return normalize_windows(host + path)  # `file://C:/src` lacks a slash.
    if host.lower() not in ("", "localhost"):
        return normalize_windows(f"//{host}{path}")
    return path


def lower_on_windows(name: str) -> str:
    if sys.platform == "win32":
        return name.lower()
    return name


def slug_root(slug: str) -> str | None:
    """The topmost folder of the paths that have this slug. `C--src` is `C:\\src` on Windows."""
    if sys.platform != "win32":
        return os.sep
    if slug[:1].isalpha() and slug[1:3] == "--":
        return slug[0].upper() + ":\\"
    return None
