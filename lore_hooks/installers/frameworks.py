"""Which stages pre-commit or prek is set up to run in a repository."""

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from lore_hooks.git.layout import Layout
from lore_hooks.hooks.git import script
from lore_hooks.installers import git_hooks, programs
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError

# `-m` would import from the repository, and Python 3.10 has no `-P` to prevent that.
_RUN_PRE_COMMIT = (
    "import sys; sys.path = [path for path in sys.path if path]; "
    "from pre_commit.main import main; sys.exit(main())"
)


@dataclass(frozen=True)
class Runner:
    framework: str
    command: str
    # None for a hook in git's configuration, which is where prek puts them from git 2.54 on.
    file: Path | None


def runners(layout: Layout) -> dict[str, Runner]:
    """By stage."""
    found = {}
    for path in sorted(git_hooks.hooks_folder(layout).glob("*")):
        if path.suffix:
            continue
        framework = script.framework(str(path))
        if framework:
            found[path.name] = Runner(framework, files.read_line(path), path)
    command = ["git", "config", "--get-regexp", r"^hook\.prek-managed-"]
    configured = programs.run(command, Path(layout.top), check=False)[1]
    for stage, text in re.findall(r"(?m)^hook\.prek-managed-([\w-]+)\.command (.*)", configured):
        found[stage] = Runner("prek", text, None)
    return found


def program(layout: Layout) -> list[str]:
    """The framework that is in use here. pre-commit would break a hook that prek installed."""
    if any(runner.framework == "prek" for runner in runners(layout).values()):
        if not shutil.which("prek"):
            raise LoreError("this repository's hooks are prek's, but prek is not on PATH")
        return ["prek"]
    if shutil.which("pre-commit"):
        return ["pre-commit"]
    return [sys.executable, "-c", _RUN_PRE_COMMIT]
