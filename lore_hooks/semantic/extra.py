"""Whether the `semantic` extra is installed, and the command that installs it."""

import os
import shlex
import sys
from importlib.util import find_spec

from lore_hooks.util.errors import LoreError

# As in pyproject.toml. They are named one by one, because lore's own name is not on PyPI.
REQUIREMENTS = {"numpy": "numpy>=1.26", "huggingface_hub": "huggingface-hub>=0.34"}


def require() -> None:
    if not all(find_spec(module) for module in REQUIREMENTS):
        command = shlex.join([*_installer(), *REQUIREMENTS.values()])
        raise LoreError(f"search by meaning needs the `semantic` extra. Install it with: {command}")


def _installer() -> list[str]:
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return ["pipx", "inject", os.path.basename(sys.prefix)]
    # An environment that uv made has no pip.
    if not find_spec("pip"):
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
