"""Why Claude Code ignores an `autoMemoryDirectory` that the user has written."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lore_hooks.agents.claude_code import config, own_store, settings_files
from lore_hooks.agents.claude_code.settings_files import DIRECTORY
from lore_hooks.project import Project

_MAX_BYTES = 64 * 1024 * 1024


def find(project: Project) -> Iterator[tuple[Path, str, bool]]:
    """Yield each file whose setting has no effect, the reason, and whether that is a mistake."""
    chosen_by = own_store.find(project).chosen_by
    for path in settings_files.settings_files(project):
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
        if not own_store.directory_for(values[DIRECTORY]):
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
