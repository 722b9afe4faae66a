"""Run the `lore` command in a fork of a process that has already imported it.

Importing takes most of a short command's time, and the tests run thousands. Each run is still a
process of its own, with its own environment, folder and streams.
"""

import atexit
import importlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from functools import cache

_BUSY = threading.Lock()
_LIBRARIES = ["yaml", "bs4", "difflib", "tomli_w", "hashlib"]
_LEFT_OUT = ("server", "semantic.encoder", "semantic.tokenizer", "__main__")


@cache
def _parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = {"LANG": "C.UTF-8", "HOME": os.devnull}
    process = subprocess.Popen([sys.executable, __file__], env=environment, cwd="/", **pipes)
    atexit.register(process.communicate)
    return process


def run(command, folder, environment, stdin):
    """None if it needs a new Python: for a variable that Python reads at its start, or at once."""
    is_special = any(name.startswith(("PYTHON", "LC_", "TZ")) for name in environment)
    if is_special or environment.get("LANG") != "C.UTF-8" or not _BUSY.acquire(blocking=False):
        return None
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as streams:
            return _ask(command, folder, environment, stdin, streams)
    finally:
        _BUSY.release()


def _ask(command, folder, environment, stdin, streams):
    options = {"encoding": "utf-8", "errors": "surrogateescape"}
    with open(f"{streams}/0", "w", **options) as file:
        file.write(stdin)
    umask = os.umask(0)
    os.umask(umask)
    print(
        json.dumps([command, folder, environment, umask, streams]), file=_parent().stdin, flush=True
    )
    status = int(_parent().stdout.readline())
    with open(f"{streams}/1", **options) as out, open(f"{streams}/2", **options) as err:
        return subprocess.CompletedProcess(command, status, out.read(), err.read())


def _be_lore(command, folder, environment, umask, streams):
    from lore_hooks.cli.main import main

    for number in range(3):
        os.dup2(os.open(f"{streams}/{number}", os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, errors="surrogateescape", closefd=False)
    signal.alarm(600)
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    main()


def _serve():
    import gc

    import lore_hooks

    for module in pkgutil.walk_packages(lore_hooks.__path__, "lore_hooks."):
        if not module.name.removeprefix("lore_hooks.").startswith(_LEFT_OUT):
            importlib.import_module(module.name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        child = os.fork()
        if not child:
            status = 0
            try:
                _be_lore(*json.loads(line))
            except SystemExit as leaving:
                status = leaving.code or 0
            except BaseException:
                traceback.print_exc()
                status = 1
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
