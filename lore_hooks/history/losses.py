"""Which memories have vanished, and whether so many did that a person should be told."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lore_hooks.agents import shared
from lore_hooks.history import database, recorder, versions
from lore_hooks.history.versions import DELETED, POINTERS, Version
from lore_hooks.memories.memory import HISTORY, rfc3339
from lore_hooks.memories.scanner import Survey
from lore_hooks.project import Project
from lore_hooks.util import files, text, times

MASS_DELETION_COUNT = 5
# An agent's hooks may see a clean-up one deletion at a time.
MASS_DELETION_SECONDS = times.HOUR
# After so long a loss counts as accepted.
REPORTED_SECONDS = 7 * times.DAY


class Loss(NamedTuple):
    prefix: str
    memories: int
    is_emptied: bool
    since: float

    @property
    def summary(self) -> str:
        lost = text.count(self.memories, "memory", "memories")
        if self.is_emptied:
            return f"the {self.prefix[:-1]} store lost {lost}, and is empty"
        return f"the {self.prefix[:-1]} store lost {lost}"

    @property
    def possible_cause(self) -> str | None:
        if self.is_emptied and self.prefix == shared.PREFIX:
            return "Claude Code may have moved them to your account: see /memory there."
        return None

    @property
    def command(self) -> str:
        return f"lore restore --deleted --since {rfc3339(self.since)}"


def vanished(latest: Sequence[Version]) -> list[Version]:
    """The deletions among each memory's latest rows, but for those that were meant or renames."""
    return [one for one in latest if one.change == DELETED and not one.is_forgotten]


def overwritten(rows: Sequence[Version], since: float) -> list[Version]:
    """The deletions of files that are there again, but have not had their old text since."""
    waiting: dict[str, Version] = {}
    latest: dict[str, Version] = {}
    for one in rows:
        latest[one.id] = one
        if one.change == DELETED and not one.is_forgotten and one.seen >= since:
            waiting[one.id] = one
        elif one.id in waiting and one.digest == waiting[one.id].digest:
            del waiting[one.id]
    return [one for one in waiting.values() if latest[one.id].change != DELETED]


def deleted_ids(project: Project) -> list[str]:
    with database.read_only(project) as db:
        return [one.id for one in versions.latest_of_each(db) if one.change == DELETED]


def find_losses(project: Project, survey: Survey | None = None) -> list[Loss]:
    """It changes nothing. With a survey, deletions that are not yet recorded count too."""
    with database.read_only(project) as db:
        return _losses(_latest_versions(db, survey), time.time())


def _losses(latest: Sequence[Version], now: float) -> list[Loss]:
    # An agent is meant to clear out its summaries of old sessions.
    notes = [one for one in latest if one.kind not in (POINTERS, HISTORY)]
    recent = [one for one in vanished(notes) if _deleted_at(one) > now - REPORTED_SECONDS]
    left = {one.prefix for one in notes if one.change != DELETED}
    found = []
    for prefix in sorted({one.prefix for one in recent}):
        moments = sorted(one.seen for one in recent if one.prefix == prefix)
        is_emptied = prefix not in left
        since = _mass_deletion_start(moments)
        if is_emptied:
            since = moments[0]
        if since:
            count = sum(moment >= since for moment in moments)
            found.append(Loss(prefix, count, is_emptied, since))
    return found


def for_alarm(project: Project) -> list[Loss]:
    """Return the losses of the week up to the last deletion."""
    with database.read_only(project) as db:
        latest = versions.latest_of_each(db)
    # An alarm comes only once, so the clock, which may be wrong, has no say.
    return _losses(latest, max(map(_deleted_at, vanished(latest)), default=0))


def take_unreported(project: Project) -> list[Loss]:
    """The losses, once after each deletion."""
    found = for_alarm(project)
    with suppress(OSError):
        os.unlink(database.deletion_flag(project))
    return found


def _deleted_at(deletion: Version) -> float:
    """Return the time of a deletion. Unlike `seen`, `replaced` is safe from a slow clock."""
    return deletion.replaced or deletion.seen


def _latest_versions(db: sqlite3.Connection, survey: Survey | None) -> list[Version]:
    latest = {one.id: one for one in versions.latest_of_each(db)}
    if survey:
        gone = latest.keys() & recorder.missing_ids(db, survey)
        new = {_digest(file.path) for file in survey.files if gone and file.id not in latest}
        for memory_id in gone:
            # One whose text is in a new file was only renamed.
            if latest[memory_id].digest not in new:
                latest[memory_id] = latest[memory_id]._replace(change=DELETED, seen=time.time())
    return list(latest.values())


def _digest(path: str) -> str | None:
    try:
        return text.digest(files.read(path))
    except OSError:
        return None


def _mass_deletion_start(moments: Sequence[float]) -> float | None:
    for first, last in zip(moments, moments[MASS_DELETION_COUNT - 1 :], strict=False):
        if last - first <= MASS_DELETION_SECONDS:
            return first
    return None
