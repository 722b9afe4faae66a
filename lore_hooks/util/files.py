"""Read files of any kind or size safely, and replace them so that a crash loses nothing.

Idle hooks import this module, so it must not import anything slow.
"""

import errno
import os
import stat
import sys
import time
from contextlib import suppress

MAX_BYTES = 2 * 1024 * 1024
ANY_SIZE = 1024 * 1024 * 1024
TEMPORARY_PREFIX = ".lore-tmp-"

# Without O_BINARY, Windows would change line ends.
_BINARY: int = getattr(os, "O_BINARY", 0)
# Without O_NONBLOCK, opening a FIFO would wait for a writer.
READ_FLAGS: int = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | _BINARY
# Windows cannot replace or delete a file while an editor, an agent or a scanner has it open.
CAN_REPLACE_OPEN = sys.platform != "win32"
_IN_USE_SECONDS = 1.0
_RETRY_SECONDS = 0.02

AnyPath = str | os.PathLike[str]


def read(path: AnyPath, limit: int = MAX_BYTES) -> bytes:
    """Return a regular file's bytes. Raise OSError for a FIFO, a device or a file over `limit`."""
    descriptor = os.open(path, READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(None, "not a regular file", os.fspath(path))
        if status.st_size > limit:
            raise OSError(None, f"larger than {limit >> 20} MB", os.fspath(path))
        with open(descriptor, "rb", closefd=False) as file:
            return file.read()
    finally:
        os.close(descriptor)


def read_if_present(path: AnyPath, limit: int = MAX_BYTES) -> bytes | None:
    """Return the same as `read`, or None if the file does not exist."""
    try:
        return read(path, limit)
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_line(path: AnyPath) -> str:
    """Return the stripped contents of a one-line control file, or "" if it cannot be read."""
    try:
        return os.fsdecode(read(path)).strip()
    except OSError:
        return ""


def replace(
    path: AnyPath,
    data: bytes,
    mode: int = 0o666,
    *,
    durable: bool = True,
    expected: bytes | None = None,
    modified: float | None = None,
) -> bool:
    """Write a file atomically, and return whether it was written.

    A symbolic link stays a link, and an existing file keeps its mode and owner, so `mode` applies
    only to a new file. `durable` flushes the data to disk, and `modified` sets the file's time.
    If `expected` is given and the file holds something else just before the rename, nothing is
    changed and the result is False. A missing file counts as empty.
    """
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    temporary = os.path.join(folder, TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        make_folder(folder)
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode)
        with open(descriptor, "wb") as file:
            _copy_permissions(target, temporary)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if modified is not None:
            # Some file systems refuse this, and the text matters more than its date.
            with suppress(OSError):
                os.utime(temporary, (modified, modified))
        retry = _RetryWhileInUse(target)
        while True:
            with retry:
                if expected is not None:
                    current = read_if_present(target, ANY_SIZE) or b""
                    if current != expected:
                        return False
                _move(temporary, target, data)
                return True
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        if os.path.lexists(temporary):
            delete(temporary)


def append(path: AnyPath, data: bytes) -> None:
    """Append to an existing file, without losing what another program appends at the same time.

    If the disk is full, the partial write is removed and OSError is raised.
    """
    with open(path, "ab", buffering=0) as file:
        written = file.write(data)
        if written < len(data):
            file.truncate(file.tell() - written)
            raise OSError(None, "No space left on device", os.fspath(path))
        os.fsync(file.fileno())


def delete(path: AnyPath) -> None:
    """Delete a file, waiting briefly on Windows if another program has it open."""
    retry = _RetryWhileInUse(path)
    while True:
        with retry:
            os.unlink(path)
            return


def hard_link(path: AnyPath, new_path: AnyPath) -> None:
    """Create a hard link to a file, without following a symbolic link where the system allows."""
    if sys.platform == "win32":
        os.link(path, new_path)
    else:
        os.link(path, new_path, follow_symlinks=False)


def make_folder(path: AnyPath, mode: int = 0o777) -> None:
    """Make a folder and its missing parents. `mode` applies only to the folder itself."""
    if os.path.isdir(path):
        return
    make_folder(os.path.dirname(os.path.abspath(path)))
    try:
        os.mkdir(path, mode)
    except FileExistsError:
        if not os.path.isdir(path):
            raise
    else:
        give_to_folder_owner(path)


def give_to_folder_owner(path: AnyPath) -> None:
    """When run as root, give a new file to its folder's owner, who could not use it otherwise."""
    if _is_root():
        _copy_owner(os.path.dirname(os.path.abspath(path)), path)


def set_owner(path: AnyPath, source: os.stat_result) -> None:
    """Give a file the owner and group that `source` has. Do nothing on Windows."""
    if sys.platform != "win32":
        os.chown(path, source.st_uid, source.st_gid, follow_symlinks=False)


def is_on_read_only_mount(path: AnyPath) -> bool:
    if sys.platform == "win32":
        return False  # Windows has no statvfs, so only a failed write reveals it.
    return bool(os.statvfs(path).f_flag & os.ST_RDONLY)


class _RetryWhileInUse:
    """Retry on `PermissionError` while Windows has the file open or marked read-only.

    Use it inside a loop: it suppresses the error until the tries run out.
    """

    def __init__(self, path: AnyPath) -> None:
        self._path = path
        self._tries_left = round(_IN_USE_SECONDS / _RETRY_SECONDS)
        self._was_read_only = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if CAN_REPLACE_OPEN:
            return False
        if isinstance(error, PermissionError) and self._tries_left:
            self._wait()
            return True
        if self._was_read_only and os.path.exists(self._path):
            os.chmod(self._path, stat.S_IREAD)
        if isinstance(error, PermissionError):
            error.strerror = "it is open in another program, or access is denied"
        return False

    def _wait(self) -> None:
        self._tries_left -= 1
        # Only Windows refuses to replace or delete a file because it is read-only.
        if os.path.isfile(self._path) and not os.access(self._path, os.W_OK):
            os.chmod(self._path, stat.S_IWRITE)
            self._was_read_only = True
        else:
            time.sleep(_RETRY_SECONDS)


def _move(temporary: str, target: str, data: bytes) -> None:
    """Rename the temporary file over the target, or overwrite the target if it is a mount point."""
    try:
        os.replace(temporary, target)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        # A file that is mounted by itself, as `docker -v` does, cannot be renamed over.
        old = read(target, ANY_SIZE)
        try:
            _overwrite(target, data)
        except OSError:
            _overwrite(target, old)
            raise


def _overwrite(path: str, data: bytes) -> None:
    # Truncate last, so that there is still room to restore the old text if the disk is full.
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _copy_permissions(target: str, temporary: str) -> None:
    if os.path.exists(target):
        _copy_owner(target, temporary)
        os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
    else:
        give_to_folder_owner(temporary)


def _copy_owner(source: AnyPath, path: AnyPath) -> None:
    try:
        set_owner(path, os.stat(source))
    except OSError:
        return  # Some file systems have no owners, and only root may give a file away.


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0
