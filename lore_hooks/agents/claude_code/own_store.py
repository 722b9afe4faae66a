"""Find the folders in which Claude Code keeps a project's memories.

The main store is chosen by the same rules as in Claude Code itself. Subagents keep further stores
in the working tree.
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

# The folders of subagents' stores in `.claude/`, and the suffix that each adds to a qualifier.
_SUBAGENT_FOLDERS = {"agent-memory": "", "agent-memory-local": ".local"}

_MAX_BYTES = 64 * 1024 * 1024


def main_store(project: Project) -> Store:
    """Return the store that Claude Code uses for this project, whether or not it exists."""
    choices = settings_files.load(project)
    folder, chosen_by = _configured_store_folder(choices) or _default_store_folder(project)
    store = Store(
        SOURCE, folder, chosen_by, parser=_parse, switched_off_by=_switched_off_by(choices)
    )
    return store._replace(in_prompt=not store.switched_off_by)


def subagent_stores(project: Project) -> list[Store]:
    """Return the stores that subagents keep in the project's working trees."""
    found = []
    config_folder = config.folder(project.settings)
    for tree in project.checkouts:
        base = Path(tree, ".claude")
        if base == config_folder:
            continue  # The user's own agent-memory belongs to no project.
        project.depends_on(*(base / name for name in _SUBAGENT_FOLDERS))
        if not os.path.isdir(base) or not project.owns(tree):
            continue
        for name, ending in _SUBAGENT_FOLDERS.items():
            for folder in dirs.subfolders(base / name):
                if not dirs.is_inside(os.path.realpath(folder), tree):
                    project.warn(f"skipped {folder}: a link that leaves the working tree")
                    continue
                agent = folder.name + ending
                store = Store(SOURCE, folder, "a subagent's store", agent, confined=True)
                found.append(trust.as_tracked(project, tree, store))
    return found


def projects_folder(project: Project) -> Path:
    """Return the folder that holds the transcripts, and usually the stores too."""
    return _config_folder(project)[0] / "projects"


def default_folder(project: Project, root: str) -> Path:
    """Return where Claude Code keeps the memories of `root` unless a setting moves them."""
    projects = _base_folder(project)[0] / "projects"
    verbatim = projects / slug.claude_code_slug(root) / "memory"
    if root.isascii():
        return verbatim
    # macOS builds normalise the path to NFC first, and Linux builds do not.
    composed = projects / slug.claude_code_slug(spelling.to_nfc(root)) / "memory"
    for folder in (verbatim, composed):
        if os.path.isdir(folder):
            return folder
    return composed if sys.platform == "darwin" else verbatim


def ignored_directory_settings(project: Project) -> Iterator[tuple[Path, str, bool]]:
    """Yield each file whose `autoMemoryDirectory` is ignored, why, and whether by mistake."""
    chosen_by = main_store(project).chosen_by
    for path in settings_files.all_paths(project):
        # A file that was left out as a whole, or is not trusted, has a warning that says so.
        if any(f"in {path}: " in warning for warning in project.warnings):
            continue
        values = _read_settings(path)
        if mistake := _directory_mistake(values):
            yield path, mistake, True
        elif DIRECTORY in values and chosen_by != f"{DIRECTORY} in {path}":
            yield path, f"it is overridden by {_overriding_setting(project, chosen_by)}", False
    state_file = config.state_file(project.settings)
    if DIRECTORY in _read_settings(state_file):
        yield state_file, "it belongs in settings.json", True


def _parse(key: str, text: str) -> ParsedMemory | None:
    return parse(key, text, guess=False)


def _named_folder(project: Project, choice: Choice) -> tuple[Path, str]:
    # Claude Code does not expand `~` here.
    folder = os.path.normpath(os.path.join(project.layout.start, choice.value))
    return Path(spelling.to_nfc(folder)), choice.chosen_by


def _config_folder(project: Project) -> tuple[Path, str]:
    """Return the config folder in effect, and what chose it."""
    choice = settings_files.load(project).get(settings_files.CONFIG_DIR)
    if choice and choice.value:
        return _named_folder(project, choice)
    folder = config.folder(project.settings)
    moved = config.override(project.settings)
    return folder, (moved[1] if moved else "the default")


def _base_folder(project: Project) -> tuple[Path, str]:
    """Return the folder whose `projects/` holds the stores, and what chose it."""
    choice = settings_files.load(project).get(settings_files.REMOTE_DIR)
    if choice and choice.value:
        return _named_folder(project, choice)
    return _config_folder(project)


def _default_store_folder(project: Project) -> tuple[Path, str]:
    """Return the store's folder when no setting names it directly, and what chose it."""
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


def _configured_store_folder(choices: Choices) -> tuple[Path, str] | None:
    """Return the store's folder and what chose it, if a setting names a valid one."""
    choice = choices.get(settings_files.COWORK_PATH)
    if choice and (folder := _valid_folder(choice.value)):
        return folder, choice.chosen_by
    choice = choices.get(DIRECTORY)
    if choice and (folder := _directory_for(choice.value)):
        return folder, choice.chosen_by
    return None


def _directory_for(value: str) -> Path | None:
    """Return the folder that a value of `autoMemoryDirectory` names, or None if it is invalid."""
    return _valid_folder(_expand_home(spelling.to_path(value)))


def _expand_home(value: str) -> str:
    """Expand a leading `~/`. Return "" if the result would not be below the home folder."""
    if not value.startswith(("~/", "~\\")):
        return value
    below = os.path.normpath(value[2:].lstrip("/" + os.sep))
    if below.split(os.sep)[0] in (".", "..") or os.path.splitdrive(below)[0]:
        return ""
    return str(dirs.home() / below)


def _valid_folder(value: str) -> Path | None:
    """Return the normalised path, or None if Claude Code would reject it as a store."""
    path = os.path.normpath(value)
    if path.startswith("//"):
        path = path[1:]  # Python keeps two leading slashes, and Claude Code does not.
    folder = Path(spelling.to_nfc(path))
    if not folder.is_absolute() or folder == folder.parent or "\0" in path:
        return None
    if len(spelling.to_text(path)) < 3:
        return None
    return folder


def _lowercase_value(choices: Choices, name: str) -> str:
    return str(choices[name].value).strip().lower() if name in choices else ""


def _switched_off_by(choices: Choices) -> str | None:
    """Return the setting or variable that turns auto memory off, or None if it is on."""
    if _lowercase_value(choices, settings_files.DISABLE) in _NO:
        return None  # An explicit "no" overrides every other way to switch memory off.
    for name in (settings_files.DISABLE, settings_files.SIMPLE):
        if _lowercase_value(choices, name) in _YES:
            return choices[name].chosen_by
    # A remote session has memory only if it is given a folder for it.
    remote_folder = _lowercase_value(choices, settings_files.REMOTE_DIR)
    cowork_folder = _lowercase_value(choices, settings_files.COWORK_PATH)
    is_remote = os.environ.get(_REMOTE, "").strip().lower() in _YES
    if is_remote and not remote_folder and not cowork_folder:
        return _REMOTE
    enabled = choices.get(settings_files.ENABLED)
    if enabled and not enabled.value:
        return enabled.chosen_by
    return None


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        return config.read_json(path, _MAX_BYTES)
    except (OSError, ValueError):
        return {}


def _directory_mistake(values: dict[str, Any]) -> str | None:
    """Return what is wrong with a file's `autoMemoryDirectory`, or None if nothing is."""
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


def _overriding_setting(project: Project, chosen_by: str) -> str:
    """Return the setting that takes precedence over an ignored `autoMemoryDirectory`."""
    choices = settings_files.load(project)
    if DIRECTORY in choices and not chosen_by.startswith(settings_files.COWORK_PATH):
        # Even an invalid value hides those of the weaker files.
        return choices[DIRECTORY].chosen_by
    return chosen_by
