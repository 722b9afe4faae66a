"""Locate the folders that lore and the agents keep their files in, and list or delete folders.

Lore's own folders follow the XDG rules on every system. platformdirs is not used, because it would
move users' existing data on macOS.
"""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from lore_hooks.util import spelling


def home() -> Path:
    return Path(os.path.expanduser("~"))


def from_environment(*names: str) -> Path | None:
    """Return the folder in the first of these variables that is set and not empty."""
    for name in names:
        if value := os.environ.get(name):
            return Path(os.path.abspath(value))
    return None


def xdg(name: str, default: str) -> Path:
    """Return the folder in the XDG variable `name`, or else `default` in the home folder."""
    value = os.environ.get(name, "")
    # A relative value would land in the repository, and the XDG rules say to ignore it.
    return Path(value) if os.path.isabs(value) else home() / default


def cache() -> Path:
    """Return lore's folder for data that can be rebuilt."""
    return xdg("XDG_CACHE_HOME", ".cache") / "lore"


def config() -> Path:
    """Return lore's folder for the user's settings."""
    return xdg("XDG_CONFIG_HOME", ".config") / "lore"


def state() -> Path:
    """Return lore's folder for data that must be kept."""
    return xdg("XDG_STATE_HOME", ".local/state") / "lore"


def desktop_settings() -> Path:
    """Return the folder in which desktop programs keep the user's settings."""
    if sys.platform == "darwin":
        return home() / "Library/Application Support"
    if sys.platform == "win32":
        return from_environment("APPDATA") or home() / "AppData/Roaming"
    return xdg("XDG_CONFIG_HOME", ".config")


def is_inside(path: Path | str, folder: Path | str) -> bool:
    """Return whether `path` is `folder` or lies below it. No symbolic link is followed."""
    path = spelling.normalize_windows(str(path))
    folder = spelling.normalize_windows(str(folder)).rstrip(os.sep)
    depth = folder.count(os.sep) + 1
    start = os.sep.join(path.split(os.sep)[:depth])
    return spelling.is_same_path(start + os.sep, folder + os.sep)


def subfolders(folder: Path) -> list[Path]:
    """Return the folders in `folder`, sorted. The list is empty if it cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return sorted(folder / entry.name for entry in entries if entry.is_dir())
    except OSError:
        return []


def delete_tree(path: Path | str) -> None:
    """Delete a folder and its contents, leaving whatever cannot be deleted."""
    shutil.rmtree(path, ignore_errors=True)
    if sys.platform == "win32" and not os.path.islink(path):
        # Windows refuses to delete read-only files, such as git's objects.
        for folder, _, names in os.walk(path):
            for name in names:
                with suppress(OSError):
                    os.chmod(os.path.join(folder, name), stat.S_IWRITE)
        shutil.rmtree(path, ignore_errors=True)
