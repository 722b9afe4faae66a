"""Show progress on a terminal: a spinner for slow work, and a bar while memories are embedded."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from lore_hooks import recall
from lore_hooks.project import Project
from lore_hooks.semantic import vectors
from lore_hooks.semantic.similarity import Embeddings
from lore_hooks.util.errors import LoreError

DELAY_SECONDS = 1.0
FRAME_SECONDS = 0.1
WIDTH = 39
_FRAMES = "|/-\\"


@contextmanager
def spinner(label: str = "Reading the memories") -> Iterator[None]:
    """Show a spinner on standard error once the block has run for a second.

    The block must not print anything, because the spinner would overwrite it.
    """
    if not sys.stderr or not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    spinner = threading.Thread(target=_spin, args=[label, done], daemon=True)
    spinner.start()
    try:
        yield
    finally:
        done.set()
        spinner.join()


def embed_all(project: Project, folder: Path) -> int:
    """Embed the memories that lack vectors, and return how many memories the project has."""
    embedded = Embeddings(project, folder, recall.memories(project, sections=True))
    if embedded.waiting:
        length = len(embedded.waiting)
        with click.progressbar(
            length=length, label="Embedding memories", show_pos=True, file=sys.stderr
        ) as bar:
            for count in embedded.catch_up():
                bar.update(count)
        recall.drop_old_vectors(project)
    if not embedded.is_kept:
        raise LoreError(
            f"the memories are not embedded: {vectors.path_for(project)} cannot be written"
        )
    return embedded.total


def _spin(label: str, done: threading.Event) -> None:
    started = time.monotonic()
    if done.wait(DELAY_SECONDS):
        return
    frame = 0
    while True:
        line = f"{_FRAMES[frame % len(_FRAMES)]} {label} ({time.monotonic() - started:.0f} s)"
        _draw(line.ljust(WIDTH))
        frame += 1
        if done.wait(FRAME_SECONDS):
            break
    _draw(" " * WIDTH + "\r")


def _draw(line: str) -> None:
    sys.stderr.write(f"\r{line}")
    sys.stderr.flush()
