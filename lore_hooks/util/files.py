"""Read files that may be anything, and replace them so that a crash loses nothing.

The hooks load this before they know that they have work, so it imports only what Python has
already loaded.
"""

import os
import stat

MAX_BYTES = 2 * 1024 * 1024
ANY_SIZE = 1024 * 1024 * 1024
TEMPORARY_PREFIX = ".lore-tmp-"

AnyPath = str | os.PathLike[str]


def read(path: AnyPath, limit: int = MAX_BYTES) -> bytes:
    """A regular file's bytes. A FIFO, a device or a file over `limit` is an OSError."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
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


def _copy_owner(model: AnyPath, path: AnyPath) -> None:
    try:
        status = os.stat(model)
        os.chown(path, status.st_uid, status.st_gid, follow_symlinks=False)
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
) -> bool:
    """Write atomically. A symlink stays a symlink, and an existing file keeps its mode and owner.

    Returns False, with nothing changed, if at the last moment the file is not as `expected`.
    """
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    temporary = os.path.join(folder, TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        make_folder(folder)
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with open(descriptor, "wb") as file:
            _copy_permissions(target, temporary)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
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
            os.unlink(temporary)


def _copy_permissions(target: str, temporary: str) -> None:
    if os.path.exists(target):
        _copy_owner(target, temporary)
        os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
    else:
        give_to_folder_owner(temporary)


def _move(temporary: str, target: str, data: bytes) -> None:
    import errno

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
