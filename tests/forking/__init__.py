"""Run lore's programs in forks of a process that has already imported them.

Importing takes most of a short program's time, and the tests run thousands. Each run is still a
process of its own, with its own environment, folder, streams and exit status.

`parent.py` is the process that forks. `run` asks it directly. A program that git or a client
starts is handed over by `sitecustomize.py`, which Python finds through PYTHONPATH. That file also
says which runs need a new Python, and the fixture `afresh` gives one to every run of a test.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from forking import sitecustomize

_HERE = Path(__file__).parent
_BIN = Path(sys.executable).parent
# `lore` is not among them, so that `run(BIN / "lore")` starts it for real.
_HOOKS = [path.name for path in _BIN.glob("lore-*")]
# The umask can only be read by setting it, and some tests run lore from several threads.
_UMASK_LOCK = threading.Lock()


def for_hooks():
    """Return the PYTHONPATH with which the hooks' programs run in forks."""
    return _start_parent("commands", *_HOOKS)


def for_server():
    """The same for `lore mcp serve`. It has its own parent, because mcp is slow to import."""
    return _start_parent("server", "lore")


@cache
def _start_parent(kind, *programs):
    # A socket's path has to be short.
    folder = Path(tempfile.mkdtemp(prefix="lore-forks-", dir="/tmp"))
    atexit.register(shutil.rmtree, folder)
    shutil.copy(_HERE / "sitecustomize.py", folder)
    for name in programs:
        (folder / name).symlink_to(_BIN / name)
    with suppress(OSError):  # Without /proc, nothing is handed over.
        (folder / "mounts").symlink_to(os.readlink("/proc/self/ns/mnt"))
    # It listens before the parent starts, so an early request waits.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "socket"))
        listener.listen(128)
        parent = subprocess.Popen(
            [sys.executable, "-I", _HERE / "parent.py", kind, str(listener.fileno())],
            env={"LANG": "C.UTF-8", "HOME": os.devnull},
            cwd="/",
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(parent.communicate)
    return str(folder)


def run(command, folder, environment, stdin):
    """Return the finished process, or None if this run needs a new Python."""
    if not sitecustomize.can_fork(environment, for_hooks()):
        return None
    with _UMASK_LOCK:
        umask = os.umask(0o022)
        os.umask(umask)
    options = {"mode": "w+", "encoding": "utf-8", "errors": "surrogateescape", "dir": "/tmp"}
    with ExitStack() as stack:
        streams = [stack.enter_context(tempfile.TemporaryFile(**options)) for _ in range(3)]
        streams[0].write(stdin)
        streams[0].seek(0)
        descriptors = [stream.fileno() for stream in streams]
        status = sitecustomize.ask(for_hooks(), command, folder, environment, umask, descriptors)
        for stream in streams:
            stream.seek(0)
        return subprocess.CompletedProcess(command, status, streams[1].read(), streams[2].read())
