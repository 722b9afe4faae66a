"""The folders that lore and the agents keep their files in."""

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
    """The folder in the first of these variables that is set and not empty."""
    for name in names:
        value = os.environ.get(name)
        if value:
            return Path(os.path.abspath(value))
    return None


def xdg(name: str, default: str) -> Path:
    value = os.environ.get(name, "")
    # A relative value would land in the repository, and the XDG rules say to ignore it.
    if os.path.isabs(value):
        return Path(value)
    return home() / default


def cache() -> Path:
    return xdg("XDG_CACHE_HOME", ".cache") / "lore"


def config() -> Path:
    return xdg("XDG_CONFIG_HOME", ".config") / "lore"


def state() -> Path:
    return xdg("XDG_STATE_HOME", ".local/state") / "lore"


def desktop_settings() -> Path:
    """Where desktop programs keep the user's settings."""
    if sys.platform == "darwin":
        return home() / "Library/Application Support"
    if sys.platform == "win32":
        return from_environment("APPDATA") or home() / "AppData/Roaming"
    return xdg("XDG_CONFIG_HOME", ".config")


def is_inside(path: Path | str, folder: Path | str) -> bool:
    """Whether `path` is `folder` or lies below it. No symbolic link is followed."""
    path = spelling.normalize_windows(str(path))
    folder = spelling.normalize_windows(str(folder)).rstrip(os.sep)
    depth = folder.count(os.sep) + 1
    start = os.sep.join(path.split(os.sep)[:depth])
    return spelling.is_same_path(start + os.sep, folder + os.sep)


def subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return sorted(folder / entry.name for entry in entries if entry.is_dir())
    except OSError:
        return []


def delete_tree(path: Path | str) -> None:
    """Delete as much of a folder as can be deleted."""
    shutil.rmtree(path, ignore_errors=True)
    if sys.platform == "win32" and not os.path.islink(path):
        # What is left is read-only, as git's objects are.
        for folder, _, names in os.walk(path):
            for name in names:
                with suppress(OSError):
                    os.chmod(os.path.join(folder, name), stat.S_IWRITE)
        shutil.rmtree(path, ignore_errors=True)
