"""Provide a throwaway home folder, so that no benchmark reads or writes the real one."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lore_hooks.agents import shared
from lore_hooks.project import open_project


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield a temporary folder, and replace the environment with one whose home is inside it."""
    with tempfile.TemporaryDirectory(prefix="lore-") as name:
        folder, path = Path(name).resolve(), os.environ["PATH"]
        (folder / "home").mkdir()
        (folder / "home/.gitconfig").write_text(
            "[user]\nname = lore\nemail = lore@example.com\n"
            "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        os.environ.clear()
        os.environ.update(
            HOME=str(folder / "home"),
            PATH=path,
            LANG="C.UTF-8",
            GIT_CONFIG_NOSYSTEM="1",
            LORE_MANAGED_SETTINGS_DIR=str(folder / "managed"),
        )
        yield folder


def git(folder: Path, *arguments: str | Path, stdin: bytes | None = None) -> bytes:
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout


def store_of(folder: Path) -> Path:
    """Return the folder of the project's default store."""
    return shared.store(open_project(folder)).folder
