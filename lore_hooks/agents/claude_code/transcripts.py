"""Take two facts from Claude Code's transcripts.

They record the branch that a memory was written on, and the folder that a store belongs to, which
its slug alone does not identify.
"""

import json
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lore_hooks.agents import slug
from lore_hooks.agents.agent import StoreLocation
from lore_hooks.agents.claude_code import config, own_store
from lore_hooks.project import Project
from lore_hooks.state import projects
from lore_hooks.state.branches import Branches, Origin
from lore_hooks.util import dirs, spelling

MAX_BYTES = 64 * 1024 * 1024
MAX_OPENING_BYTES = 512 * 1024
MAX_TRANSCRIPTS_PER_FOLDER = 5

MAX_SECONDS = 0.3
# Claude Code may write the transcript a little after the memory.
GRACE_SECONDS = 60


def look_up_branches(project: Project, origins: Iterable[Origin]) -> Branches:
    """Return the branch that each memory was written on, or "" where none is recorded.

    Memories that are not reached within `MAX_SECONDS` are left for the next refresh.
    """
    deadline = time.monotonic() + MAX_SECONDS
    by_session: dict[str, list[Origin]] = {}
    for origin in origins:
        by_session.setdefault(origin.session, []).append(origin)
    located = _find_transcripts(project, by_session)
    store = own_store.main_store(project).folder
    found = {}
    for session, group in by_session.items():
        written = {}
        if session in located:
            paths = [origin.path for origin in group]
            written = branches_of_writes(located[session], paths, store)
        for origin in group:
            if origin.path in written:
                found[origin.key] = written[origin.path]
            elif abs(time.time() - origin.modified) > GRACE_SECONDS:
                found[origin.key] = ""
        if time.monotonic() > deadline:
            break
    return found


def branches_of_writes(transcript: Path, paths: Collection[str], store: Path) -> dict[str, str]:
    """Return the branch on which the session first wrote each of these files."""
    # A store may have been moved or adopted since, so the path within it is what counts.
    tails = {path: os.sep + os.path.relpath(path, store) for path in paths}
    found: dict[str, str] = {}
    for record in _records(transcript, b'"Write"', MAX_BYTES):
        branch = record.get("gitBranch")
        if record.get("type") != "assistant" or not isinstance(branch, str):
            continue
        if branch == "HEAD":
            branch = ""
        for written in _written_paths(record):
            for path, tail in tails.items():
                if written.endswith(store.name + tail) or _same_file(written, path):
                    found.setdefault(path, branch)
        if len(found) == len(tails):
            break
    return found


def starting_folders(folder: Path) -> set[str]:
    """Return the working folders of the sessions whose transcripts are in `folder`."""
    found = set()
    for path in sorted(folder.glob("*.jsonl"))[:MAX_TRANSCRIPTS_PER_FOLDER]:
        for record in _records(path, b'"cwd"', MAX_OPENING_BYTES):
            cwd = record.get("cwd")
            if isinstance(cwd, str) and "\0" not in cwd:
                found.add(cwd)
                break
    return found


def all_stores(project: Project) -> list[StoreLocation]:
    """Return every store under `projects/`, with the folder that it belongs to."""
    base = own_store.default_folder(project, os.sep).parent.parent
    known_folders = _by_slug(
        [*folders_worked_in(project), *(known.root for known in projects.known_projects())]
    )
    cache: slug.SubfolderCache = {}
    found = []
    for folder in dirs.subfolders(base):
        if os.path.isdir(folder / "memory"):
            found.append(StoreLocation(folder / "memory", _folder_of(folder, known_folders, cache)))
    return found


def folders_worked_in(project: Project) -> list[str]:
    """Return the folders in Claude Code's list of projects, which outlasts its transcripts."""
    entries = config.project_entries(project.settings)
    return [spelling.normalize_windows(spelling.to_path(written)) for written in entries]


def _find_transcripts(project: Project, sessions: Collection[str]) -> dict[str, Path]:
    """Return the path of each session's transcript, if it still exists."""
    wanted = {f"{session}.jsonl": session for session in sessions}
    found: dict[str, Path] = {}
    for folder in dirs.subfolders(own_store.projects_folder(project)):
        with suppress(OSError):
            found |= {wanted[name]: folder / name for name in os.listdir(folder) if name in wanted}
    return found


def _records(path: Path, needle: bytes, limit: int) -> Iterator[dict[str, Any]]:
    """Yield the JSON records that contain `needle`, from the first `limit` bytes of a file."""
    if not os.path.isfile(path):
        return
    with suppress(OSError), open(path, "rb") as file:
        while limit > 0:
            line = file.readline(limit)
            if not line:
                break
            limit -= len(line)
            if needle in line:
                with suppress(ValueError, RecursionError):
                    record = json.loads(line)
                    if isinstance(record, dict):
                        yield record


def _written_paths(record: dict[str, Any]) -> list[str]:
    with suppress(LookupError, TypeError, AttributeError):
        return [
            str(block["input"]["file_path"])
            for block in record["message"]["content"]
            if block.get("type") == "tool_use" and block.get("name") == "Write"
        ]
    return []


def _same_file(written: str, path: str) -> bool:
    if os.path.basename(written) != os.path.basename(path) or "\0" in written:
        return False
    return spelling.is_same_path(spelling.realpath(written), spelling.realpath(path))


def _by_slug(folders: Iterable[str]) -> dict[str, str]:
    """Map slugs to folders. If several folders share a slug, prefer one that exists."""
    found: dict[str, str] = {}
    for folder in folders:
        for name in {slug.claude_code_slug(folder), slug.claude_code_slug(spelling.to_nfc(folder))}:
            if name not in found or os.path.isdir(folder):
                found[name] = folder
    return found


def _folder_of(
    folder: Path, known_folders: dict[str, str], cache: slug.SubfolderCache
) -> str | None:
    """Return the project folder that a slug stands for, or None if that is not certain."""
    started_in = map(spelling.to_path, sorted(starting_folders(folder)))
    named = _by_slug(started_in).get(folder.name) or known_folders.get(folder.name)
    if named:
        return named
    existing = slug.existing_folders(folder.name, cache)
    return existing[0] if len(existing) == 1 else None
