"""Run the user's model command in a temporary folder, away from the project's repository."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.cues.rows import MAX_BYTES
from lore_hooks.project import Project
from lore_hooks.util import encoding, system, text
from lore_hooks.util.errors import LoreError

MAX_LINES_SHOWN = 5
MAX_LINE_LENGTH = 300
# These say where a repository is, and git sets some of them to relative paths.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "CLAUDE_PROJECT_DIR",
    "OLDPWD",
)


class ModelCommand(NamedTuple):
    """A command that answers prompts, with the folder and environment in which it runs."""

    words: list[str]
    folder: str
    environment: dict[str, str]

    def ask(self, prompt: str) -> str:
        """Send the prompt on standard input and return the output. Raise LoreError on failure."""
        # Use files, because a child process that outlives the command would hold a pipe open.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            done = subprocess.run(
                self.words,
                input=prompt.encode(),
                stdout=output,
                stderr=errors,
                cwd=self.folder,
                env=self.environment,
                check=False,
            )
            output.seek(0)
            errors.seek(0)
            answer = encoding.decode_lossy(output.read(MAX_BYTES))
            complaint = encoding.decode_lossy(errors.read(MAX_BYTES))
        if done.returncode:
            name = os.path.basename(self.words[0])
            said = quote_output(f"{answer}\n{complaint}")
            raise LoreError(f"{name} failed with status {done.returncode}.{said}")
        return answer


def quote_output(printed: str) -> str:
    """Return the last lines of a command's output, masked, for the end of an error message."""
    lines = [line for line in masking.mask(printed).splitlines() if line.strip()]
    if not lines:
        return " It printed nothing."
    quoted = [text.clip(text.one_line(line), MAX_LINE_LENGTH) for line in lines[-MAX_LINES_SHOWN:]]
    return "\n  ".join([" It said:", *quoted])


def with_absolute_paths(words: Sequence[str]) -> list[str]:
    """Return the command with absolute paths for its program and files, to run in any folder."""
    program = shutil.which(words[0])
    if not program:
        raise LoreError(f"{words[0]} is not a program that can be run. Check its name and PATH.")
    found = [os.path.abspath(program)]
    for word in words[1:]:
        # A plain word such as `exec` or `run` is left alone, even if a file has that name.
        if ("/" in system.with_slashes(word) or "." in word) and os.path.isfile(word):
            word = os.path.abspath(word)
        found.append(word)
    return found


@contextmanager
def in_empty_repository(project: Project, words: list[str]) -> Iterator[ModelCommand]:
    """Yield the command, set to run in an empty temporary repository outside the project."""
    parent = tempfile.gettempdir()
    if _is_in_project(project, parent):
        parent = system.TEMPORARY_FOLDER
    with tempfile.TemporaryDirectory(
        prefix="lore-cues-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        # Codex refuses to run in a folder that is not a git repository.
        git_dir = Path(folder, ".git")
        (git_dir / "objects").mkdir(parents=True)
        (git_dir / "refs").mkdir()
        (git_dir / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        yield ModelCommand(words, folder, _environment(project, folder))


def _environment(project: Project, folder: str) -> dict[str, str]:
    """Return the command's environment, without the variables that point to the project."""
    kept = {}
    for name, value in os.environ.items():
        leads_back = (
            name.startswith("GIT_") and os.path.isabs(value) and _is_in_project(project, value)
        )
        if name not in _LOCATION_VARIABLES and not leads_back:
            kept[name] = value
    # Claude Code would otherwise start a store of memories for the temporary folder.
    return kept | {"PWD": folder, "LORE_HOOKS": "0", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}


def _is_in_project(project: Project, path: str) -> bool:
    return project.checkout_of(os.path.realpath(path)) is not None
