"""Change several files: all of them, or none."""

import errno
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_hooks.util import files
from lore_hooks.util.errors import LoreError, explain


@dataclass(frozen=True)
class FileUpdate:
    """A file's expected content, and the content to replace it with."""

    path: Path
    # None if there is no such file yet.
    old: bytes | None
    new: bytes
    # Whether to delete the file. One that cannot be deleted gets `new` instead.
    delete: bool = False


def apply(changes: list[FileUpdate]) -> None:
    """Make the changes in order. If one fails, put the files back and raise LoreError."""
    check(changes)
    new_folders = _missing_folders(changes)
    done = []
    for change in changes:
        try:
            done.append((change, _stat_if_present(change.path)))
            if not _write(change):
                done.pop()
                raise LoreError(f"{change.path} was changed meanwhile. Run this again")
        except (OSError, LoreError) as error:
            raise LoreError(f"{explain(error)}. {_roll_back(done, new_folders)}") from None
        except KeyboardInterrupt:
            raise LoreError(f"interrupted. {_roll_back(done, new_folders)}") from None


def check(changes: list[FileUpdate]) -> None:
    """Raise LoreError, before any file is touched, if one of them cannot be written."""
    for change in changes:
        if not _is_writable(Path(os.path.realpath(change.path))):
            raise LoreError(f"{change.path} cannot be written, so no file was changed.")


def delete(path: Path) -> bool:
    """Delete a file. Return False if it cannot be deleted, as when it is a mount point."""
    try:
        files.delete(path)
    except OSError as error:
        if error.errno in (errno.EBUSY, errno.EROFS, errno.EACCES):
            return False
        raise
    return True


def _is_writable(path: Path) -> bool:
    if path.exists():
        if files.is_on_read_only_mount(path):
            return False
        return os.access(path, os.W_OK) or os.access(path.parent, os.W_OK)
    folder = next(parent for parent in path.parents if parent.exists())
    return folder.is_dir() and os.access(folder, os.W_OK)


def _missing_folders(changes: list[FileUpdate]) -> list[Path]:
    """Return the folders that the changes would create, innermost first."""
    folders: set[Path] = set()
    for change in changes:
        folders.update(change.path.parents)
    return sorted((folder for folder in folders if not folder.exists()), reverse=True)


def _stat_if_present(path: Path) -> os.stat_result | None:
    return path.stat() if path.exists() else None


def _read(path: Path) -> bytes | None:
    return files.read_if_present(path, files.ANY_SIZE)


def _write(change: FileUpdate) -> bool:
    """Make one change. Return False, with nothing changed, if someone else changed the file."""
    if change.delete and not change.path.is_symlink():
        if _read(change.path) != change.old:
            return False
        if delete(change.path):
            return True
    return files.replace(change.path, change.new, 0o600, expected=change.old or b"")


def _roll_back(
    done: list[tuple[FileUpdate, os.stat_result | None]], new_folders: list[Path]
) -> str:
    """Put the files back, and return a sentence that says whether that worked."""
    left = []
    for change, status in done:
        try:
            _put_back(change, status)
        except (OSError, LoreError) as error:
            left.append(f"\n  {change.path} ({explain(error)})")
    for folder in new_folders:
        with suppress(OSError):
            folder.rmdir()
    if left:
        return "These files were changed, and could not be put back:" + "".join(left)
    return "No file was changed."


def _put_back(change: FileUpdate, status: os.stat_result | None) -> None:
    """Restore one file's old content, and its mode and owner if it was deleted."""
    now = _read(change.path)
    if now == change.old:
        return
    if now not in (change.new, None):
        raise LoreError("it is neither as it was nor as lore meant to write it")
    if change.old is None or status is None:
        files.delete(os.path.realpath(change.path))
        return
    if not files.replace(change.path, change.old, 0o600, expected=now or b""):
        raise LoreError("it was changed meanwhile")
    if now is None:
        change.path.chmod(stat.S_IMODE(status.st_mode))
        with suppress(PermissionError):
            files.set_owner(os.path.realpath(change.path), status)
