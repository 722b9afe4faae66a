"""Which folder each of Claude Code's stores is for. A slug alone does not say."""

import os
from collections.abc import Iterable
from pathlib import Path

from lore_hooks.agents import slug
from lore_hooks.agents.agent import Sighting
from lore_hooks.agents.claude_code import config, own_store, transcripts
from lore_hooks.project import Project
from lore_hooks.state import projects
from lore_hooks.util import dirs, files, spelling


def find(project: Project) -> list[Sighting]:
    base = own_store.folder_for(project, os.sep).parent.parent
    on_record = _by_slug([*worked_in(project), *(known.root for known in projects.read())])
    listed: slug.Listed = {}
    found = []
    for folder in dirs.subfolders(base):
        if os.path.isdir(folder / "memory"):
            found.append(Sighting(folder / "memory", _folder_of(folder, on_record, listed)))
    return found


def worked_in(project: Project) -> list[str]:
    """The folders in Claude Code's own list, which outlasts its transcripts."""
    try:
        state = config.read_json(config.state_file(project.settings), files.ANY_SIZE)
    except (OSError, ValueError):
        return []
    entries = state.get("projects")
    if not isinstance(entries, dict):
        return []
    return [spelling.plain(spelling.to_path(written)) for written in entries]


def _by_slug(folders: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for folder in folders:
        for name in {slug.capped(folder), slug.capped(spelling.composed(folder))}:
            if name not in found or os.path.isdir(folder):
                found[name] = folder
    return found


def _folder_of(folder: Path, on_record: dict[str, str], listed: slug.Listed) -> str | None:
    started_in = map(spelling.to_path, sorted(transcripts.starting_folders(folder)))
    named = _by_slug(started_in).get(folder.name) or on_record.get(folder.name)
    if named:
        return named
    existing = slug.existing_folders(folder.name, listed)
    if len(existing) == 1:
        return existing[0]
    return None
