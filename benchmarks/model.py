"""Enable the real embedding model, for the benchmarks that search by meaning."""

import os
import re
import subprocess
import sys
from pathlib import Path

LORE = Path(sys.executable).parent / "lore"
# These are read before `scratch` empties the environment.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if re.match("HF_ENDPOINT|HF_HUB_(.*TIMEOUT|DISABLE)|SSL_CERT|.*_PROXY", name.upper())
}


def enable(repository: Path) -> None:
    """Turn on search by meaning. The first call downloads the model into the throwaway home."""
    command = [LORE, "semantic", "enable"]
    done = subprocess.run(command, cwd=repository, env=os.environ | NETWORK, capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
