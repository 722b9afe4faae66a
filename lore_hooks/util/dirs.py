"""The folders that lore and the agents keep their files in."""

import os
from pathlib import Path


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


def inside(path: Path | str, folder: Path | str) -> bool:
    """Whether `path` is `folder` or lies below it, going by their spelling alone."""
    return f"{path}{os.sep}".startswith(str(folder).rstrip(os.sep) + os.sep)


def subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return sorted(folder / entry.name for entry in entries if entry.is_dir())
    except OSError:
        return []
