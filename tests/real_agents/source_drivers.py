"""Have the real Serena and Kilo save memories. Neither needs a model for that."""

import json
import subprocess
import threading
from contextlib import contextmanager
from urllib.request import Request, urlopen

from drivers import NPM, TIMEOUT, _environment
from model import require_loopback_only


def serena(home, cwd, *words):
    require_loopback_only()
    done = subprocess.run(
        [NPM / "serena/bin/serena", *words],
        cwd=cwd,
        env=_environment(home),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def kilo(home, cwd, env):
    """Yield a function that posts to the memory routes of Kilo's own server."""
    require_loopback_only()
    command = [NPM / "node_modules/@kilocode/cli-linux-x64/bin/kilo", "serve", "--port", "0"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=cwd, env=_environment(home) | env, **pipes) as server:
        watchdog = threading.Timer(TIMEOUT, server.kill)
        watchdog.start()
        try:
            address = next(line for line in server.stdout if "listening" in line).split()[-1]

            def post(route, **body):
                headers = {"content-type": "application/json"}
                request = Request(f"{address}/memory/{route}", json.dumps(body).encode(), headers)
                with urlopen(request, timeout=TIMEOUT) as reply:
                    return json.load(reply)

            yield post
        finally:
            watchdog.cancel()
            server.kill()
