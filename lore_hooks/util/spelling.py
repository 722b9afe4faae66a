"""Convert and compare the different spellings of a path.

The agents read a path's bytes as UTF-8 in every locale, while Python reads them in the locale's
encoding. So a path is converted whenever it comes from an agent's file or is compared with one.

On macOS and Windows, paths that differ in letter case or in Unicode normalization can name one
file. The file system is asked only about such pairs, so the usual comparison costs no system call.
"""

import os
import sys
import unicodedata


def to_text(path: str) -> str:
    """Return a path that came from the system as an agent would write it."""
    try:
        return os.fsencode(path).decode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return path  # The system cannot have given this, so it is text already.


def to_path(text: str) -> str:
    """Return a path that an agent wrote in the form that the system's functions take."""
    try:
        data = text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        # JSON can hold a lone surrogate, which the agents turn into U+FFFD.
        data = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    return os.fsdecode(data)


def to_nfc(path: str) -> str:
    """Return the path with each accent joined to its letter (Unicode NFC)."""
    if path.isascii():
        return path
    return to_path(unicodedata.normalize("NFC", to_text(path)))


def normalize_windows(path: str) -> str:
    """Return the path with only backslashes and no long-path prefix. Only Windows changes it."""
    if sys.platform != "win32":
        return path
    path = path.replace("/", "\\")
    if path[:8].upper() == "\\\\?\\UNC\\":
        return "\\\\" + path[8:]
    if path.startswith("\\\\?\\") and path[5:6] == ":":
        return path[4:]
    return path


def realpath(path: str) -> str:
    """Return the path with symbolic links resolved, and normalized on Windows."""
    return normalize_windows(os.path.realpath(path))


def comparison_key(path: str) -> str:
    """Return a key that all spellings of a path share. Different paths may share it too."""
    return to_nfc(normalize_windows(path)).casefold()


def is_same_path(one: str, other: str) -> bool:
    """Return whether these are spellings of one path. A symbolic link and its target are not."""
    if one == other:
        return True
    if comparison_key(one) != comparison_key(other):
        return False
    one = normalize_windows(one)
    other = normalize_windows(other)
    # Check each folder on the way, because each may be on a file system with different rules.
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


def as_stored(path: str, below: str = "") -> str:
    """Return an absolute path with each name past `below` spelled as its folder lists it."""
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
    """Return the one spelling of an existing path: as stored, with symbolic links resolved."""
    return as_stored(realpath(os.fspath(path)))


def for_git(path: str) -> str:
    """Return a relative path as git spells it: with slashes, and in NFC on macOS."""
    return to_nfc(path) if sys.platform == "darwin" else path.replace(os.sep, "/")


def in_checkout(path: str, checkout: str) -> str:
    """Return the name that git has for an absolute path below `checkout`."""
    return for_git(os.path.relpath(as_stored(path, below=checkout), checkout))


def from_uri(path: str, host: str = "") -> str:
    """Return the file path for a file URI's unquoted path and host.

    On Windows, the host names the server of a network share.
    """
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
    return name.lower() if sys.platform == "win32" else name


def slug_root(slug: str) -> str | None:
    r"""Return the root folder of the paths that have this slug, or None if it names no drive.

    On Windows the slug `C--src` stands for `C:\src`, whose root is `C:\`.
    """
    if sys.platform != "win32":
        return os.sep
    if slug[:1].isalpha() and slug[1:3] == "--":
        return slug[0].upper() + ":\\"
    return None


def _is_one_entry(one: str, other: str) -> bool:
    """Return whether both paths name the same directory entry."""
    try:
        return os.path.samestat(os.lstat(one), os.lstat(other))
    except (OSError, ValueError):
        if os.path.lexists(one) or os.path.lexists(other):
            return False
        # Neither exists, so assume the usual rule: only Windows ignores case.
        return os.path.normcase(one) == os.path.normcase(other)


def _stored_entry(folder: str, name: str) -> str:
    """Return the path of `name` in `folder`, with the name spelled as the folder lists it."""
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
