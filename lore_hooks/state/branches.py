"""Record the branch that each memory was written on, since transcripts get deleted."""

from collections.abc import Mapping
from typing import NamedTuple

from lore_hooks.git.layout import Layout
from lore_hooks.state import storage
from lore_hooks.util import text

# Branch names by `key_for`. A failed look-up is recorded as "", so that it is not repeated.
Branches = dict[str, str]


class Origin(NamedTuple):
    """A memory that names the session which wrote it."""

    key: str
    session: str
    path: str
    modified: float


def key_for(memory_id: str, session: str | None) -> str:
    """Return a memory's key in the table. It is made of digests, since a name is private too."""
    key = text.digest(memory_id)
    return f"{key}.{text.digest(session)}" if session else key


def branch_of(known: Mapping[str, str], key: str) -> str | None:
    """Return the branch recorded for a key, or None if it is not known."""
    # A memory that lore wrote has no session, until Claude Code's first edit adds its own.
    without_session = key.partition(".")[0]
    return known.get(key) or known.get(without_session) or None


def read_branches(layout: Layout) -> Branches:
    return storage.read_table(layout.common_dir, "branches")


def add_branches(layout: Layout, found: Branches) -> None:
    storage.add_to_table(layout.common_dir, "branches", found)
