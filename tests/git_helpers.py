"""What the tests of git's data share."""

import os
import tracemalloc

from helpers import git

from lore_hooks.git.layout import find_layout

LARGE = 40 * 1024 * 1024


def layout():
    return find_layout(os.getcwd())


def object_id(name):
    return git("rev-parse", name).stdout.strip()


def in_little_memory(work):
    tracemalloc.start()
    try:
        result = work()
        assert tracemalloc.get_traced_memory()[1] < LARGE / 8
    finally:
        tracemalloc.stop()
    return result
