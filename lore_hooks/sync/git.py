"""Run the installed git, so that the user's keys and credential helpers work."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from lore_hooks import masking
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_MESSAGE = 600
# Inside a git hook or alias, these would point git at the project's repository.
_REPOSITORY_VARIABLES = {
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
}
# Maintenance runs in the foreground, so that no git process outlives lore.
_OPTIONS = ["-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false"]


class GitError(LoreError):
    """Git exited with an error."""


def run(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    is_git_dir: bool = False,
    config: Sequence[str] = (),
) -> bytes:
    """Return git's output. `config` holds `key=value` settings that override the user's."""
    environment = {key: os.environ[key] for key in os.environ.keys() - _REPOSITORY_VARIABLES}
    if is_git_dir:
        environment["GIT_DIR"] = str(folder)
    command = ["git", *_OPTIONS, *(word for one in config for word in ("-c", one)), *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise LoreError("git is not on PATH, and `lore sync` needs it") from None
    if done.returncode:
        stderr = text.one_line(masking.mask(done.stderr.decode(errors="replace")))
        raise GitError(f"git {arguments[0]} failed: {text.clip(stderr, MAX_MESSAGE)}")
    return done.stdout


def run_text(folder: Path, *arguments: str) -> str:
    """Return git's output as text, without the whitespace around it."""
    return os.fsdecode(run(folder, *arguments)).strip()


def expand_url(folder: Path, url: str) -> str:
    """Return the URL after the user's `insteadOf` rules. It does not use the network."""
    return run_text(folder, "ls-remote", "--get-url", "--", url)
