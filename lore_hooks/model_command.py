"""Choose the user's model command, and run it in a temporary folder away from the project."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.project import Project
from lore_hooks.util import encoding, shells, system, text
from lore_hooks.util.errors import LoreError

SETTING = "model.command"
# The agents that can answer a prompt on standard input, in the order of preference.
KNOWN = ("claude -p", "codex exec -")

MAX_OUTPUT_BYTES = 32 * 1024 * 1024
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


class Command(NamedTuple):
    """A command that answers prompts."""

    # These work in any folder.
    words: list[str]
    # The command as the user wrote it, masked, for messages.
    shown: str


class Model(NamedTuple):
    """A command's words, with the folder and environment in which it runs."""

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
            answer = encoding.decode_lossy(output.read(MAX_OUTPUT_BYTES))
            complaint = encoding.decode_lossy(errors.read(MAX_OUTPUT_BYTES))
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


def choose(project: Project, typed: Sequence[str]) -> Command:
    """Return the command that the user typed, or else the one in the settings.

    Raise LoreError if there is neither, or its program cannot be found.
    """
    if typed:
        return Command(_with_absolute_paths(typed), masking.mask(shlex.join(typed)))
    if not project.settings.model_command.strip():
        raise LoreError(
            "no model command is set. Give one after `--`, or set it once: "
            f'lore config set --global {SETTING} "{KNOWN[0]}"'
        )
    return from_setting(project.settings.model_command)


def from_setting(line: str) -> Command:
    """Return the command for a value of the setting. Raise LoreError if it has no program.

    The setting applies in every repository, so none of its words may mean a file in this one.
    """
    name, *arguments = [os.path.expanduser(word) for word in shells.split(line)]
    program = shutil.which(name)
    # The result is relative for `./model`, for `.` in PATH, and on Windows for a file that is here.
    if not program or not os.path.isabs(program):
        raise LoreError(
            f"{SETTING} starts with {masking.mask(name) or 'an empty word'}, which is neither a "
            "program's full path nor the name of an installed one. "
            "Change it with `lore config set --global`."
        )
    return Command([program, *arguments], masking.mask(line))


def find_known() -> str | None:
    """Return a value for the setting that runs an installed agent, if there is one."""
    for line in KNOWN:
        with suppress(LoreError):
            from_setting(line)
            return line
    return None


def _with_absolute_paths(words: Sequence[str]) -> list[str]:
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
def in_empty_repository(project: Project, command: Command) -> Iterator[Model]:
    """Yield the command, set to run in an empty temporary repository outside the project."""
    parent = tempfile.gettempdir()
    if _is_in_project(project, parent):
        parent = system.TEMPORARY_FOLDER
    with tempfile.TemporaryDirectory(
        prefix="lore-model-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        # Codex refuses to run in a folder that is not a git repository.
        git_dir = Path(folder, ".git")
        (git_dir / "objects").mkdir(parents=True)
        (git_dir / "refs").mkdir()
        (git_dir / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        yield Model(command.words, folder, _environment(project, folder))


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
