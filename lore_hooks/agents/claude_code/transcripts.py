"""The few facts that lore takes from Claude Code's transcripts: a branch and a folder."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lore_hooks.agents.claude_code import own_store
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling

MAX_BYTES = 64 * 1024 * 1024
MAX_OPENING_BYTES = 512 * 1024
MAX_TRANSCRIPTS_PER_FOLDER = 5


def locate(project: Project, sessions: Collection[str]) -> dict[str, Path]:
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


def branches(transcript: Path, paths: Collection[str], store: Path) -> dict[str, str]:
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
    return spelling.same(spelling.real(written), spelling.real(path))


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
