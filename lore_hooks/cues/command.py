"""Run the user's command for a model, where it has no repository to act on."""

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
    words: list[str]
    folder: str
    environment: dict[str, str]

    def ask(self, prompt: str) -> str:
        """What it prints. Raises LoreError if it fails."""
        # Files and not pipes, which a helper that the command leaves running would hold open.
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
    """The end of an error message, which quotes the command."""
    lines = [line for line in masking.mask(printed).splitlines() if line.strip()]
    if not lines:
        return " It printed nothing."
    quoted = [text.clip(text.one_line(line), MAX_LINE_LENGTH) for line in lines[-MAX_LINES_SHOWN:]]
    return "\n  ".join([" It said:", *quoted])


def with_absolute_paths(words: Sequence[str]) -> list[str]:
    """With the program and any script named by full paths, since it runs in another folder."""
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


def _is_in_project(project: Project, path: str) -> bool:
    return project.checkout_of(os.path.realpath(path)) is not None


def _environment(project: Project, folder: str) -> dict[str, str]:
    kept = {}
    for name, value in os.environ.items():
        leads_back = (
            name.startswith("GIT_") and os.path.isabs(value) and _is_in_project(project, value)
        )
        if name not in _LOCATION_VARIABLES and not leads_back:
            kept[name] = value
    # Claude Code would otherwise start a store of memories for the temporary folder.
    return kept | {"PWD": folder, "LORE_HOOKS": "0", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}


@contextmanager
def in_empty_repository(project: Project, words: list[str]) -> Iterator[ModelCommand]:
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
