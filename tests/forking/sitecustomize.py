"""Hand one of lore's programs over to the forking parent, before it imports anything.

A copy lies beside the parent's socket and links to the programs that it takes. Every Python that
a test starts runs that copy, so it imports as little as it can.
"""

import marshal
import os
import sys


def can_fork(environment, python_path):
    """Not with a variable that Python reads at its start, and not in a test of the time limit."""
    special = {name for name in environment if name.startswith(("PYTHON", "LC_", "TZ"))}
    return (
        special == {"PYTHONPATH"}
        and environment["PYTHONPATH"] == python_path
        and environment.get("LANG") == "C.UTF-8"
        and environment.get("LORE_HOOK_SECONDS") == "600"
    )


def ask(python_path, command, folder, environment, umask, descriptors):
    """Have the parent run the command on these three streams, and return its exit status."""
    import _socket  # `socket` would double the time of a handover.

    request = marshal.dumps((command, folder, environment, umask))
    rights = b"".join(number.to_bytes(4, sys.byteorder) for number in descriptors)
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(f"{python_path}/socket")
        connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
        connection.sendall(request)
        return int(connection.recv(16))
    finally:
        connection.close()


def _is_ordinary_run(python_path):
    """Whether the program is one of the parent's, and has nothing that a fork would lack."""
    try:
        return (
            os.path.samefile(sys.argv[0], f"{python_path}/{os.path.basename(sys.argv[0])}")
            and can_fork(os.environ, python_path)
            # The fourth is the listing's own.
            and sorted(os.listdir("/proc/self/fd")) == ["0", "1", "2", "3"]
            and not any(map(os.isatty, range(3)))
            and os.readlink("/proc/self/ns/mnt") == os.readlink(f"{python_path}/mounts")
            and os.path.isdir(os.getcwd())
        )
    except OSError:
        return False


def _hand_over(python_path):
    status = ask(python_path, sys.argv, os.getcwd(), dict(os.environ), os.umask(0), range(3))
    if status < 0:
        import signal

        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


if __name__ == "sitecustomize" and _is_ordinary_run(os.path.dirname(__file__)):
    _hand_over(os.path.dirname(__file__))
