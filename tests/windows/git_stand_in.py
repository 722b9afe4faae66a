"""Runs as git.exe under Wine, and has Linux git do the work. `wine_helpers.py` answers it."""

import json
import os
import sys
import time
from pathlib import Path

request = Path(r"C:\git-requests", os.urandom(8).hex())
question = {
    "arguments": sys.argv[1:],
    "folder": os.getcwd(),
    "variables": {name: value for name, value in os.environ.items() if name.startswith("GIT_")},
    "stdin": sys.stdin.buffer.read().hex(),
}
request.write_text(json.dumps(question))
request.rename(request.with_suffix(".question"))
while not request.with_suffix(".answer").exists():
    time.sleep(0.01)
status, stdout, stderr = json.loads(request.with_suffix(".answer").read_text())
sys.stdout.buffer.write(bytes.fromhex(stdout))
sys.stderr.buffer.write(bytes.fromhex(stderr))
sys.exit(status)
