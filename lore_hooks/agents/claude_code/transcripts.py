"""The few facts that lore takes from Claude Code's transcripts: a branch and a folder.

Look up the branch that a memory was written on, in its session's transcript.

Which folder each of Claude Code's stores is for. A slug alone does not say.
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
from lore_hooks.util import dirs, files, spelling

MAX_BYTES = 64 * 1024 * 1024
MAX_OPENING_BYTES = 512 * 1024
MAX_TRANSCRIPTS_PER_FOLDER = 5


MAX_SECONDS = 0.3
# Claude Code may write the transcript a little after the memory.
GRACE_SECONDS = 60


def _find_transcripts(project: Project, sessions: Collection[str]) -> dict[str, Path]:
    """The transcripts that still exist. Each lies under its starting folder's slug."""
    wanted = {f"{session}.jsonl": session for session in sessions}
    found: dict[str, Path] = {}
    for folder in dirs.subfolders(own_store.projects_folder(project)):
        with suppress(OSError):
            found |= {wanted[name]: folder / name for name in os.listdir(folder) if name in wanted}
    return found


def _records(path: Path, needle: bytes, limit: int) -> Iterator[dict[str, Any]]:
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


def branches_of_writes(transcript: Path, paths: Collection[str], store: Path) -> dict[str, str]:
    """The branch on which each of these files was first written."""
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


def _same_file(written: str, path: str) -> bool:
    if os.path.basename(written) != os.path.basename(path) or "\0" in written:
        return False
    return spelling.is_same_path(spelling.realpath(written), spelling.realpath(path))


def starting_folders(folder: Path) -> set[str]:
    """Where the sessions whose transcripts lie in `folder` were started."""
    found = set()
    for path in sorted(folder.glob("*.jsonl"))[:MAX_TRANSCRIPTS_PER_FOLDER]:
        for record in _records(path, b'"cwd"', MAX_OPENING_BYTES):
            cwd = record.get("cwd")
            if isinstance(cwd, str) and "\0" not in cwd:
                found.add(cwd)
                break
    return found


def look_up_branches(project: Project, origins: Iterable[Origin]) -> Branches:
    """Read transcripts until the time is up. The rest wait for the next refresh."""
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


def all_stores(project: Project) -> list[StoreLocation]:
    base = own_store.default_folder(project, os.sep).parent.parent
    on_record = _by_slug(
        [*folders_worked_in(project), *(known.root for known in projects.known_projects())]
    )
    listed: slug.SubfolderCache = {}
    found = []
    for folder in dirs.subfolders(base):
        if os.path.isdir(folder / "memory"):
            found.append(StoreLocation(folder / "memory", _folder_of(folder, on_record, listed)))
    return found


def folders_worked_in(project: Project) -> list[str]:
    """The folders in Claude Code's own list, which outlasts its transcripts."""
    try:
        state = config.read_json(config.state_file(project.settings), files.ANY_SIZE)
    except (OSError, ValueError):
        return []
    entries = state.get("projects")
    if not isinstance(entries, dict):
        return []
    return [spelling.normalize_windows(spelling.to_path(written)) for written in entries]


def _by_slug(folders: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for folder in folders:
        for name in {slug.claude_code_slug(folder), slug.claude_code_slug(spelling.to_nfc(folder))}:
            if name not in found or os.path.isdir(folder):
                found[name] = folder
    return found


def _folder_of(folder: Path, on_record: dict[str, str], listed: slug.SubfolderCache) -> str | None:
    started_in = map(spelling.to_path, sorted(starting_folders(folder)))
    named = _by_slug(started_in).get(folder.name) or on_record.get(folder.name)
    if named:
        return named
    existing = slug.existing_folders(folder.name, listed)
    if len(existing) == 1:
        return existing[0]
    return None
