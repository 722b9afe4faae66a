"""The branch that each memory was written on, looked up once and kept past its transcript."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lore_hooks.agents.claude_code import own_store
from lore_hooks.project import Project
from lore_hooks.state import tables
from lore_hooks.util import text

MAX_SECONDS = 0.3
# Claude Code may write the transcript a little after the memory.
GRACE_SECONDS = 60


class Origin(NamedTuple):
    mark: str
    session: str
    path: str
    modified: float


def mark(memory_id: str, session: str | None) -> str:
    """What the state files know a memory by, since even its name is the memory's text."""
    return f"{text.digest(memory_id)}.{text.digest(session)}" if session else text.digest(memory_id)


def of(table: Mapping[str, str], mark: str) -> str | None:
    # A memory that lore wrote has no session, until Claude Code's first edit adds its own.
    return table.get(mark) or table.get(mark.partition(".")[0]) or None


def known(project: Project) -> tables.Table:
    """Branches by mark; "" where the look-up found none."""
    return tables.read(project.layout.common_dir, "branches")


def remember(project: Project, found: tables.Table) -> None:
    tables.add(project.layout.common_dir, "branches", found)


def look_up(project: Project, origins: Iterable[Origin]) -> tables.Table:
    """Read transcripts until the time is up. The rest wait for the next refresh."""
    from lore_hooks.agents.claude_code import transcripts

    deadline = time.monotonic() + MAX_SECONDS
    by_session: dict[str, list[Origin]] = {}
    for origin in origins:
        by_session.setdefault(origin.session, []).append(origin)
    located = transcripts.locate(project, by_session)
    store = own_store.own_store(project).folder
    found = {}
    for session, group in by_session.items():
        paths = [origin.path for origin in group]
        written = transcripts.branches(located[session], paths, store) if session in located else {}
        for origin in group:
            if origin.path in written or abs(time.time() - origin.modified) > GRACE_SECONDS:
                found[origin.mark] = written.get(origin.path, "")
        if time.monotonic() > deadline:
            break
    remember(project, found)
    return found
