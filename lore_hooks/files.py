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


def replace(
    path: AnyPath,
    data: bytes,
    mode: int = 0o666,
    *,
    durable: bool = True,
    expected: bytes | None = None,
) -> bool:
    """Write atomically. A symlink stays a symlink, and an existing file keeps its mode.

    Returns False, with nothing changed, if at the last moment the file is not as `expected`.
    """
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    temporary = os.path.join(folder, TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        os.makedirs(folder, exist_ok=True)
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if os.path.exists(target):
                os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if expected is not None and (read_if_present(target, ANY_SIZE) or b"") != expected:
            return False
        os.replace(temporary, target)
        return True
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)
