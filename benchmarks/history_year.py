"""Measure the history after a year of daily edits to every memory, using a simulated clock."""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest import mock

import samples
from scratch import scratch, store_of

from lore_hooks import recall
from lore_hooks.history import database, recorder, versions
from lore_hooks.project import open_project
from lore_hooks.util.times import DAY

MEMORIES = 400
DAYS = 365
TIMED_REFRESHES = 9
# The lines of a sample memory that are sentences of its body.
BODY_LINES = range(8, 28)

_seeded = random.Random(0)


@contextmanager
def clock_at(moment: float) -> Iterator[None]:
    with (
        mock.patch("time.time", lambda: moment),
        mock.patch("time.time_ns", lambda: int(moment * 10**9)),
    ):
        yield


def edit(path: Path, moment: float) -> None:
    """Reword one sentence, a minute before `moment`."""
    lines = path.read_text(encoding="utf-8").split("\n")
    lines[_seeded.choice(BODY_LINES)] = samples.sentence()
    path.write_text("\n".join(lines), encoding="utf-8")
    os.utime(path, (moment - 60, moment - 60))


def record(repo: Path, moment: float) -> None:
    """Run only the history's part of a refresh. Updating the mirror would just slow the run."""
    with clock_at(moment):
        project = open_project(repo)
        project.record_identity(has_memories=True)
        recorder.record(project, recall.survey_stores(project))
    if project.warnings:
        raise SystemExit("\n".join(project.warnings))


def refresh_seconds(repo: Path, memory: Path, moment: float) -> float:
    """Edit one memory, and return the seconds that the next refresh takes."""
    edit(memory, moment)
    with clock_at(moment):
        started = time.perf_counter()
        recall.refresh(open_project(repo))
        return time.perf_counter() - started


def megabytes(size: int) -> str:
    return f"{size / 10**6:.2f} MB"


def main() -> None:
    with scratch() as folder:
        repo = folder / "repo"
        samples.repository(repo, files=1000, commits=2, memories=MEMORIES)
        memories = sorted(store_of(repo).glob("note-*.md"))
        now = time.time() + DAY
        record(repo, now)
        path = database.path_for(open_project(repo))
        peak = 0
        for _ in range(DAYS):
            now += DAY
            for memory in memories:
                edit(memory, now)
            record(repo, now)
            peak = max(peak, path.stat().st_size)
        final = path.stat().st_size
        with database.read_only(open_project(repo)) as db:
            kept = versions.all_versions(db)

        # Without this check, a recorder that recorded nothing would pass.
        current = {one.id for one in kept if one.seen == now and one.replaced is None}
        if len(current) != MEMORIES:
            raise SystemExit(f"the last day's edits gave {len(current)} versions, not {MEMORIES}")
        days = (now - min(one.replaced or now for one in kept)) / DAY

        # The first refresh builds the mirror, so it is not counted.
        moments = [now + 600 * (step + 1) for step in range(TIMED_REFRESHES + 1)]
        seconds = [refresh_seconds(repo, memories[0], moment) for moment in moments][1:]

    print(f"History after {DAYS} days of daily edits to {MEMORIES} memories")
    print(f"  limit                   {megabytes(recorder.MAX_BYTES)}")
    print(f"  peak after a refresh    {megabytes(peak)}")
    print(f"  final size              {megabytes(final)}")
    print(f"  still held              {len(kept):,} versions, over {days:.0f} days")
    print(f"  refresh after one edit  {median(seconds) * 1000:.0f} ms, without start-up")
    if peak > recorder.MAX_BYTES:
        raise SystemExit("the history passed its limit")


if __name__ == "__main__":
    main()
