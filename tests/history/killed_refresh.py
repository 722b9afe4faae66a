"""Refresh the working folder's project, and die by SIGKILL at the step that is named."""

import math
import os
import signal
import sys

from lore_hooks import recall
from lore_hooks.history import database, recorder, versions
from lore_hooks.memories import scanner
from lore_hooks.project import open_project

VERSIONS_BEFORE_DEATH = 3


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_among_the_versions():
    real_add = versions.add
    added = []

    def add(db, version, *rest):
        if len(added) == VERSIONS_BEFORE_DEATH:
            die()
        # So that unfinished work reaches the file, as it does in a large store.
        db.execute("PRAGMA cache_size = 1")
        real_add(db, version, *rest)
        added.append(version)

    versions.add = add


def main(step):
    # Neither the end of a batch nor the mark may depend on the machine's speed.
    recorder.BATCH_SECONDS = math.inf
    scanner.SETTLE_NANOSECONDS = -1
    if step == "within a batch":
        die_among_the_versions()
    elif step == "between batches":
        recorder.BATCH_SECONDS = -1
        die_among_the_versions()
    elif step == "before the commit":
        recorder.prune = die
    elif step == "before the mark":
        database.mark_up_to_date = die
    recall.refresh(open_project())


if __name__ == "__main__":
    main(sys.argv[1])
