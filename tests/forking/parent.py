"""Import lore once, and fork for each request on a socket until standard input closes."""

import atexit
import gc
import importlib
import importlib.metadata
import marshal
import os
import pkgutil
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress

import lore_hooks

# What lore imports only when it needs it.
LIBRARIES = ["bs4", "ctypes", "difflib", "dulwich.worktree", "hashlib", "tomli_w", "yaml"]
LEFT_OUT = ("server", "semantic.encoder", "semantic.tokenizer", "__main__")


def load(kind):
    """Import everything, and return each program's function by the program's name."""
    for module in pkgutil.walk_packages(lore_hooks.__path__, "lore_hooks."):
        if not module.name.removeprefix("lore_hooks.").startswith(LEFT_OUT):
            importlib.import_module(module.name)
    for name in LIBRARIES:
        importlib.import_module(name)
    if kind == "server":
        importlib.import_module("lore_hooks.server.app")
    scripts = importlib.metadata.distribution("lore-hooks").entry_points
    return {script.name: script.load() for script in scripts} | {"python": python}


def python():
    """Be `python -c CODE ARGUMENTS`."""
    _, option, code, *arguments = sys.argv
    sys.argv = [option, *arguments]
    exec(code, {"__name__": "__main__"})


def serve(listener):
    """Answer each request with its fork's exit status. Return the connection, in the fork."""
    woken, waking = socket.socketpair()
    waking.setblocking(False)
    signal.set_wakeup_fd(waking.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    running = {}
    while sys.stdin not in (ready := select.select([sys.stdin, listener, woken], [], [])[0]):
        if woken in ready:
            woken.recv(4096)
            report_ended(running)
        if listener in ready:
            connection, _ = listener.accept()
            if child := os.fork():
                running[child] = connection
                continue
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for other in (listener, woken, waking, *running.values()):
                other.close()
            return connection
    for child in running:
        os.kill(child, signal.SIGKILL)
    os._exit(0)


def report_ended(running):
    for child in list(running):
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            # A client may have ended the process that asked.
            with running.pop(child) as connection, suppress(OSError):
                connection.send(b"%d" % os.waitstatus_to_exitcode(status))


def take_over(connection):
    """Take on the streams, folder, environment and arguments of the request."""
    with connection, connection.makefile("rb") as request:
        _, descriptors, _, _ = socket.recv_fds(connection, 1, 3)
        sys.argv, folder, environment, umask = marshal.load(request)
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = sys.__stdin__ = os.fdopen(0, errors="surrogateescape", closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", errors="surrogateescape", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment)


def exit_status(function):
    """Run the function as a console script does."""
    try:
        sys.exit(function())
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
        return 1
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()


def main(kind, listening):
    gc.disable()
    programs = load(kind)
    # A collection in a fork would copy every page that it looks at.
    gc.freeze()
    gc.enable()
    connection = serve(socket.socket(fileno=int(listening)))
    status = 1
    try:
        signal.alarm(600)
        take_over(connection)
        status = exit_status(programs[os.path.basename(sys.argv[0])])
    except BaseException:
        traceback.print_exc()
    finally:
        # Python's own exit would take longer than most commands do.
        os._exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
