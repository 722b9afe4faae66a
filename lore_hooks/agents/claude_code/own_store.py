"""Claude Code's own store: the folder that the real program uses for this project.

The stores that Claude Code's subagents keep in the working tree.

Why Claude Code ignores an `autoMemoryDirectory` that the user has written.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lore_hooks.agents import slug, trust
from lore_hooks.agents.claude_code import config, settings_files
from lore_hooks.agents.claude_code.settings_files import DIRECTORY, Choice, Choices
from lore_hooks.memories.parser import parse
from lore_hooks.memories.store import ParsedMemory, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling

SOURCE = "claude-code"

# Claude Code takes these two only from the environment that it starts in, not from `env`.
_DIR_NAME = "CLAUDE_CODE_PROJECT_DIR_NAME"
_REMOTE = "CLAUDE_CODE_REMOTE"
VARIABLES = [*settings_files.VARIABLES, _DIR_NAME, _REMOTE]

_YES = ("1", "true", "yes", "on")
_NO = ("0", "false", "no", "off")


SUBAGENTS_SOURCE = SOURCE

_QUALIFIER_ENDINGS = {"agent-memory": "", "agent-memory-local": ".local"}


_MAX_BYTES = 64 * 1024 * 1024


def main_store(project: Project) -> Store:
    choices = settings_files.load(project)
    folder, chosen_by = _configured(choices) or _default(project)
    store = Store(
        SOURCE, folder, chosen_by, parser=_parse, switched_off_by=_switched_off_by(choices)
    )
    if store.switched_off_by:
        return store
    return store._replace(in_prompt=True)


def _parse(key: str, text: str) -> ParsedMemory | None:
    return parse(key, text, guess=False)


def projects_folder(project: Project) -> Path:
    """The folder of the transcripts, and usually of the stores too."""
    return _config_folder(project)[0] / "projects"


def default_folder(project: Project, root: str) -> Path:
    """Where Claude Code keeps the memories of `root` unless told otherwise."""
    projects = _base_folder(project)[0] / "projects"
    as_it_is = projects / slug.claude_code_slug(root) / "memory"
    if root.isascii():
        return as_it_is
    # macOS builds compose accents first, and Linux builds do not.
    composed = projects / slug.claude_code_slug(spelling.to_nfc(root)) / "memory"
    for folder in (as_it_is, composed):
        if os.path.isdir(folder):
            return folder
    if sys.platform == "darwin":
        return composed
    return as_it_is


def _named_folder(project: Project, choice: Choice) -> tuple[Path, str]:
    # Claude Code does not expand `~` here.
    folder = os.path.normpath(os.path.join(project.layout.start, choice.value))
    return Path(spelling.to_nfc(folder)), choice.chosen_by


def _config_folder(project: Project) -> tuple[Path, str]:
    choice = settings_files.load(project).get(settings_files.CONFIG_DIR)
    if choice and choice.value:
        return _named_folder(project, choice)
    folder = config.folder(project.settings)
    moved = config.override(project.settings)
    if moved:
        return folder, moved[1]
    return folder, "the default"


def _base_folder(project: Project) -> tuple[Path, str]:
    choice = settings_files.load(project).get(settings_files.REMOTE_DIR)
    if choice and choice.value:
        return _named_folder(project, choice)
    return _config_folder(project)


def _default(project: Project) -> tuple[Path, str]:
    base, chosen_by = _base_folder(project)
    config_folder, moved_by = _config_folder(project)
    name = os.environ.get(_DIR_NAME, "")
    if moved_by != "the default" and base == config_folder and _is_valid_name(name):
        return base / "projects" / name / "memory", _DIR_NAME
    return default_folder(project, project.layout.root), chosen_by


def _is_valid_name(name: str) -> bool:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        return False
    # The names of Windows's devices are refused on every system.
    return not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", name.lower())


def _configured(choices: Choices) -> tuple[Path, str] | None:
    choice = choices.get(settings_files.COWORK_PATH)
    if choice:
        folder = _valid_folder(choice.value)
        if folder:
            return folder, choice.chosen_by
    choice = choices.get(settings_files.DIRECTORY)
    if choice:
        folder = _directory_for(choice.value)
        if folder:
            return folder, choice.chosen_by
    return None


def _directory_for(value: str) -> Path | None:
    """Return the folder that a value of `autoMemoryDirectory` names, or None if it is invalid."""
    return _valid_folder(_below_home(spelling.to_path(value)))


def _below_home(value: str) -> str:
    """Expand `~/`. The result is empty if the path is the home folder itself or leaves it."""
    if not value.startswith(("~/", "~\\")):
        return value
    below = os.path.normpath(value[2:].lstrip("/" + os.sep))
    if below.split(os.sep)[0] in (".", "..") or os.path.splitdrive(below)[0]:
        return ""
    return str(dirs.home() / below)


def _valid_folder(value: str) -> Path | None:
    path = os.path.normpath(value)
    if path.startswith("//"):
        path = path[1:]  # Python keeps two leading slashes, and Claude Code does not.
    folder = Path(spelling.to_nfc(path))
    if not folder.is_absolute() or folder == folder.parent or "\0" in path:
        return None
    if len(spelling.to_text(path)) < 3:
        return None
    return folder


def _word(choices: Choices, name: str) -> str:
    if name not in choices:
        return ""
    return str(choices[name].value).strip().lower()


def _switched_off_by(choices: Choices) -> str | None:
    if _word(choices, settings_files.DISABLE) in _NO:
        return None  # This beats everything that would switch it off.
    for name in (settings_files.DISABLE, settings_files.SIMPLE):
        if _word(choices, name) in _YES:
            return choices[name].chosen_by
    # A remote session has memory only if it is given a folder for it.
    remote_folder = _word(choices, settings_files.REMOTE_DIR)
    cowork_folder = _word(choices, settings_files.COWORK_PATH)
    is_remote = os.environ.get(_REMOTE, "").strip().lower() in _YES
    if is_remote and not remote_folder and not cowork_folder:
        return _REMOTE
    enabled = choices.get(settings_files.ENABLED)
    if enabled and not enabled.value:
        return enabled.chosen_by
    return None


def subagent_stores(project: Project) -> list[Store]:
    found = []
    config_folder = config.folder(project.settings)
    for tree in project.checkouts:
        base = Path(tree, ".claude")
        if base == config_folder:
            continue  # The user's own agent-memory is about no project.
        if not os.path.isdir(base) or not project.owns(tree):
            continue
        for name, ending in _QUALIFIER_ENDINGS.items():
            for folder in dirs.subfolders(base / name):
                if not dirs.is_inside(os.path.realpath(folder), tree):
                    project.warn(f"skipped {folder}: a link that leaves the working tree")
                    continue
                agent = folder.name + ending
                store = Store(SUBAGENTS_SOURCE, folder, "a subagent's store", agent, confined=True)
                found.append(trust.as_tracked(project, tree, store))
    return found


def ignored_directory_settings(project: Project) -> Iterator[tuple[Path, str, bool]]:
    """Yield each file whose setting has no effect, the reason, and whether that is a mistake."""
    chosen_by = main_store(project).chosen_by
    for path in settings_files.all_paths(project):
        # A file that was left out as a whole, or is not trusted, has a warning that says so.
        if any(f"in {path}: " in warning for warning in project.warnings):
            continue
        values = _read(path)
        if mistake := _mistake(values):
            yield path, mistake, True
        elif DIRECTORY in values and chosen_by != f"{DIRECTORY} in {path}":
            yield path, f"it is overridden by {_stronger(project, chosen_by)}", False
    state_file = config.state_file(project.settings)
    if DIRECTORY in _read(state_file):
        yield state_file, "it belongs in settings.json", True


def _read(path: Path) -> dict[str, Any]:
    try:
        return config.read_json(path, _MAX_BYTES)
    except (OSError, ValueError):
        return {}


def _mistake(values: dict[str, Any]) -> str | None:
    if DIRECTORY in values:
        if not isinstance(values[DIRECTORY], str):
            return "its value is not a string"
        if not _directory_for(values[DIRECTORY]):
            return "its value is not an absolute path below the root, or a path below ~/"
        return None
    for key, value in values.items():
        if key.lower().replace("_", "").replace("-", "") == DIRECTORY.lower():
            return f"it is spelled {key}"
        if isinstance(value, dict) and DIRECTORY in value:
            return f"it is inside {key!r}, and belongs at the top level"
    return None


def _stronger(project: Project, chosen_by: str) -> str:
    choices = settings_files.load(project)
    if DIRECTORY in choices and not chosen_by.startswith(settings_files.COWORK_PATH):
        # Even an invalid value hides those of the weaker files.
        return choices[DIRECTORY].chosen_by
    return chosen_by
