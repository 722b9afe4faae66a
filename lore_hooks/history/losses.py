"""Find the memories that have vanished, and the losses large enough to warn a person about."""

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

# This many deletions within this time are a loss. They need not be seen in one read, because an
# agent's hooks may see a clean-up one deletion at a time.
MASS_DELETION_COUNT = 5
MASS_DELETION_SECONDS = times.HOUR
# After this long, a loss counts as accepted and is no longer reported.
REPORTED_SECONDS = 7 * times.DAY


class Loss(NamedTuple):
    """A mass deletion in one store, or the deletions that emptied it."""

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
        """Return the command that restores the lost memories."""
        return f"lore restore --deleted --since {rfc3339(self.since)}"


def vanished(latest: Sequence[Version]) -> list[Version]:
    """Return the deletions among each memory's latest rows, except deliberate ones and renames."""
    return [one for one in latest if one.change == DELETED and not one.is_forgotten]


def overwritten(rows: Sequence[Version], since: float) -> list[Version]:
    """Return the deletions of files that exist again, but have not had their old text since."""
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
    """Return the ids of the memories whose latest row is a deletion."""
    with database.read_only(project) as db:
        return [one.id for one in versions.latest_of_each(db) if one.change == DELETED]


def find_losses(project: Project, survey: Survey | None = None) -> list[Loss]:
    """Return the losses of the past week, without changing any file.

    With a survey, deletions that are not yet recorded count too.
    """
    with database.read_only(project) as db:
        return _losses(_latest_versions(db, survey), time.time())


def for_alarm(project: Project) -> list[Loss]:
    """Return the losses of the week up to the last deletion."""
    with database.read_only(project) as db:
        latest = versions.latest_of_each(db)
    # An alarm is raised only once, so it must not depend on a clock that may be wrong.
    return _losses(latest, max(map(_deleted_at, vanished(latest)), default=0))


def take_unreported(project: Project) -> list[Loss]:
    """Return the losses and clear the deletion flag, so that they are reported only once."""
    found = for_alarm(project)
    with suppress(OSError):
        os.unlink(database.deletion_flag(project))
    return found


def _losses(latest: Sequence[Version], now: float) -> list[Loss]:
    """Return each store's loss, if it has one, in the week before `now`."""
    # An agent is meant to clear out its summaries of old sessions.
    memories = [one for one in latest if one.kind not in (POINTERS, HISTORY)]
    recent = [one for one in vanished(memories) if _deleted_at(one) > now - REPORTED_SECONDS]
    left = {one.prefix for one in memories if one.change != DELETED}
    found = []
    for prefix in sorted({one.prefix for one in recent}):
        seen_times = sorted(one.seen for one in recent if one.prefix == prefix)
        is_emptied = prefix not in left
        since = seen_times[0] if is_emptied else _mass_deletion_start(seen_times)
        if since:
            count = sum(seen >= since for seen in seen_times)
            found.append(Loss(prefix, count, is_emptied, since))
    return found


def _deleted_at(deletion: Version) -> float:
    """Return the time of a deletion. Unlike `seen`, `replaced` is safe from a slow clock."""
    return deletion.replaced or deletion.seen


def _latest_versions(db: sqlite3.Connection, survey: Survey | None) -> list[Version]:
    """Return each memory's latest row, as a deletion if the survey shows that its file is gone."""
    latest = {one.id: one for one in versions.latest_of_each(db)}
    if survey:
        gone = latest.keys() & recorder.missing_ids(db, survey)
        new = {_digest(file.path) for file in survey.files if gone and file.id not in latest}
        for memory_id in gone:
            # A memory whose text is in a new file was only renamed.
            if latest[memory_id].digest not in new:
                latest[memory_id] = latest[memory_id]._replace(change=DELETED, seen=time.time())
    return list(latest.values())


def _digest(path: str) -> str | None:
    try:
        return text.digest(files.read(path))
    except OSError:
        return None


def _mass_deletion_start(seen_times: Sequence[float]) -> float | None:
    """Return when the first mass deletion began among these sorted times, or None."""
    for first, last in zip(seen_times, seen_times[MASS_DELETION_COUNT - 1 :], strict=False):
        if last - first <= MASS_DELETION_SECONDS:
            return first
    return None
