"""Where a repository and its shared store have been, so that a move can be traced.

Paths are recorded as UTF-8, so that they mean the same in every locale.
"""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from lore_hooks.git.layout import Layout
from lore_hooks.state import _tables
from lore_hooks.util import spelling


class StoreUse(NamedTuple):
    folder: Path
    # Where the repository was when lore read this store for it.
    root: str


def checkouts(layout: Layout) -> list[str]:
    return [spelling.to_path(path) for path in _tables.read(layout.common_dir, "checkouts")]


def add_checkouts(layout: Layout, paths: Iterable[str]) -> None:
    _tables.add(layout.common_dir, "checkouts", {spelling.to_text(path): "" for path in paths})


def stores(layout: Layout) -> list[StoreUse]:
    found = []
    for folder, root in _tables.read(layout.common_dir, "stores").items():
        found.append(StoreUse(Path(spelling.to_path(folder)), spelling.to_path(root)))
    return found


def add_store(layout: Layout, folder: Path) -> None:
    if all(use.folder != folder for use in stores(layout)):
        entry = {spelling.to_text(str(folder)): spelling.to_text(layout.root)}
        _tables.add(layout.common_dir, "stores", entry)


def adopted(layout: Layout) -> Collection[str]:
    """The digests of the files that were copied from earlier stores."""
    return _tables.read(layout.common_dir, "adopted").keys()


def add_adopted(layout: Layout, digests: Iterable[str]) -> None:
    _tables.add(layout.common_dir, "adopted", dict.fromkeys(digests, ""))
