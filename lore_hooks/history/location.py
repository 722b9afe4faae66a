"""Where a project's history is, and whether it is up to date. Asking does not load SQLite."""

import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from lore_hooks.memories.survey import Survey
from lore_hooks.project import Project
from lore_hooks.state import clock
from lore_hooks.util import dirs, files

DAMAGED = ".damaged-"


def folder(project: Project) -> Path:
    return dirs.state() / "history" / project.id


def database(project: Project) -> Path:
    return folder(project) / "versions.sqlite3"


def set_aside(project: Project) -> list[Path]:
    return sorted(folder(project).glob(f"*{DAMAGED}*[0-9]"))


def exists(project: Project) -> bool:
    return os.path.lexists(database(project))


def deletion_flag(project: Project) -> Path:
    """It is there from a deletion until a git hook has looked at it."""
    return folder(project) / "deleted"


def _mark_path(project: Project) -> Path:
    return folder(project) / "seen"


def now(project: Project) -> clock.Now:
    return clock.read(project.id, database(project))


def _state(project: Project, survey: Survey) -> str:
    """Return a text that changes with any memory, the history, a setting or the confirmed time."""
    status = os.stat(database(project))
    sums = f"{zlib.crc32(survey.fingerprint)} {zlib.adler32(survey.fingerprint)}"
    chosen = f"{project.settings['history.days']} {survey.sources_off!a}"
    return f"{sums} {status.st_mtime_ns} {status.st_size} {chosen} {now(project).earliest}"


def is_up_to_date(project: Project, survey: Survey) -> bool:
    if not survey.files and not exists(project):
        return True
    until, _, state = files.read_line(_mark_path(project)).partition(" ")
    try:
        return time.time() < float(until) and state == _state(project, survey)
    except (OSError, ValueError):
        return False


def mark_up_to_date(project: Project, survey: Survey, until: float) -> None:
    mark = f"{until} {_state(project, survey)}"
    files.replace(_mark_path(project), mark.encode(), 0o600, durable=False)


def drop_mark(project: Project) -> None:
    with suppress(OSError):
        os.unlink(_mark_path(project))
