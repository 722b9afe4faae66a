"""Read files that may be anything, and replace them so that a crash loses nothing."""

import errno
import os
import stat
import sys
import time
from contextlib import suppress

MAX_BYTES = 2 * 1024 * 1024
ANY_SIZE = 1024 * 1024 * 1024
TEMPORARY_PREFIX = ".lore-tmp-"

# Opening a FIFO would otherwise wait for a writer, and Windows would change line ends.
_BINARY: int = getattr(os, "O_BINARY", 0)
READ_FLAGS: int = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | _BINARY
# Windows cannot replace or delete a file while an editor, an agent or a scanner has it open.
CAN_REPLACE_OPEN = sys.platform != "win32"
_IN_USE_SECONDS = 1.0
_RETRY_SECONDS = 0.02

AnyPath = str | os.PathLike[str]


def read(path: AnyPath, limit: int = MAX_BYTES) -> bytes:
    """A regular file's bytes. A FIFO, a device or a file over `limit` is an OSError."""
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
    try:
        return read(path, limit)
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_line(path: AnyPath) -> str:
    """The contents of a one-line control file, or "" if it cannot be read."""
    try:
        return os.fsdecode(read(path)).strip()
    except OSError:
        return ""


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def set_owner(path: AnyPath, model: os.stat_result) -> None:
    if sys.platform != "win32":
        os.chown(path, model.st_uid, model.st_gid, follow_symlinks=False)


def is_on_read_only_mount(path: AnyPath) -> bool:
    if sys.platform == "win32":
        return False  # There the write itself has to tell.
    return bool(os.statvfs(path).f_flag & os.ST_RDONLY)


def _copy_owner(model: AnyPath, path: AnyPath) -> None:
    try:
        set_owner(path, os.stat(model))
    except OSError:
        return  # Some file systems have no owners, and only root may give a file away.


def give_to_folder_owner(path: AnyPath) -> None:
    """When run as root, give a new file to its folder's owner, who could not use it otherwise."""
    if _is_root():
        _copy_owner(os.path.dirname(os.path.abspath(path)), path)


def make_folder(path: AnyPath, mode: int = 0o777) -> None:
    """Make a folder and those above it. `mode` is for the last one."""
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


def replace(
    path: AnyPath,
    data: bytes,
    mode: int = 0o666,
    *,
    durable: bool = True,
    expected: bytes | None = None,
    modified: float | None = None,
) -> bool:
    """Write atomically. A symlink stays a symlink, and an existing file keeps its mode and owner.

    Returns False, with nothing changed, if at the last moment the file is not as `expected`.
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
        patience = _RetryWhileInUse(target)
        while True:
            with patience:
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


class _RetryWhileInUse:
    """Swallows a refusal that may pass on Windows, so that the loop around it tries again."""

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
        # Elsewhere it is the folder that decides whether a file may go.
        if os.path.isfile(self._path) and not os.access(self._path, os.W_OK):
            os.chmod(self._path, stat.S_IWRITE)
            self._was_read_only = True
        else:
            time.sleep(_RETRY_SECONDS)


def delete(path: AnyPath) -> None:
    patience = _RetryWhileInUse(path)
    while True:
        with patience:
            os.unlink(path)
            return


def hard_link(path: AnyPath, new_path: AnyPath) -> None:
    """Give a file a second name."""
    if sys.platform == "win32":
        os.link(path, new_path)
    else:
        os.link(path, new_path, follow_symlinks=False)


def _copy_permissions(target: str, temporary: str) -> None:
    if os.path.exists(target):
        _copy_owner(target, temporary)
        os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
    else:
        give_to_folder_owner(temporary)


def _move(temporary: str, target: str, data: bytes) -> None:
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
    # Cut to length last, so that the old text still has its room if the disk is full.
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def append(path: AnyPath, data: bytes) -> None:
    """Add to the end of a file that exists, which loses nothing that another program appends."""
    with open(path, "ab", buffering=0) as file:
        written = file.write(data)
        if written < len(data):
            file.truncate(file.tell() - written)
            raise OSError(None, "No space left on device", os.fspath(path))
        os.fsync(file.fileno())
