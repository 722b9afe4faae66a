"""Claude Code's own store: the folder that the real program uses for this project."""

import os
import re
import sys
import unicodedata
from pathlib import Path

from lore_hooks import dirs
from lore_hooks.project import Project
from lore_hooks.stores import claude_config, slug, trust
from lore_hooks.stores.store import Note, Store

NAME = "claude-code"
PREFIX = f"{NAME}:"
ENVIRONMENT = ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"]

_KEY = "autoMemoryDirectory"
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def stores(project: Project) -> list[Store]:
    return [own_store(project)]


def own_store(project: Project) -> Store:
    folder, chosen_by = _configured(project) or _default(project)
    return Store(NAME, folder, chosen_by, loaded_by="claude", parser=_parse)


def _parse(key: str, text: str) -> Note | None:
    from lore_hooks.stores.parser import parse

    return parse(key, text, guess=False)


def projects_folder(project: Project) -> Path:
    return claude_config.folder(project.settings) / "projects"


def folder_for(project: Project, root: str) -> Path:
    """Where Claude Code keeps the memories of `root` unless told otherwise."""
    # macOS builds compose accents first, and Linux builds do not.
    spellings = [root, unicodedata.normalize("NFC", root)]
    folders = [projects_folder(project) / slug.capped(path) / "memory" for path in spellings]
    expected = folders[1] if sys.platform == "darwin" else folders[0]
    return next((folder for folder in folders if os.path.isdir(folder)), expected)


def _default(project: Project) -> tuple[Path, str]:
    moved = claude_config.override(project.settings)
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if moved and re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return projects_folder(project) / name / "memory", "CLAUDE_CODE_PROJECT_DIR_NAME"
    return folder_for(project, project.layout.root), moved[1] if moved else "the default"


def _managed_settings() -> Path:
    folder = dirs.from_environment("LORE_MANAGED_SETTINGS_DIR")
    folder = folder or Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))
    return folder / "managed-settings.json"


def _configured(project: Project) -> tuple[Path, str] | None:
    managed = _managed_settings()
    user = claude_config.folder(project.settings) / "settings.json"
    local = [folder / ".claude/settings.local.json" for folder in (project.root, project.top)]
    for path in dict.fromkeys([managed, *local, project.top / ".claude/settings.json", user]):
        value = claude_config.read_json(path).get(_KEY)
        if not isinstance(value, str):
            continue
        if path not in (managed, user) and not trust.is_trusted(project):
            trust.warn(project, f"{_KEY} in {path}")
            continue
        folder = _valid_folder(value)
        return (folder, f"{_KEY} in {path}") if folder else None
    return None


def _valid_folder(value: str) -> Path | None:
    if value.startswith(("~/", "~\\")):
        below = os.path.normpath(value[2:].lstrip("/"))
        if below.split("/")[0] in (".", ".."):
            return None
        value = str(dirs.home() / below)
    folder = Path(unicodedata.normalize("NFC", os.path.normpath(value)))
    return (
        folder if folder.is_absolute() and folder != folder.parent and "\0" not in value else None
    )
