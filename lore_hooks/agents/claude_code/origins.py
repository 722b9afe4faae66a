"""Look up the branch that a memory was written on, in its session's transcript."""

import time
from collections.abc import Iterable

from lore_hooks.agents.claude_code import own_store, transcripts
from lore_hooks.project import Project
from lore_hooks.state.branches import Branches, Origin

MAX_SECONDS = 0.3
# Claude Code may write the transcript a little after the memory.
GRACE_SECONDS = 60


def branches(project: Project, origins: Iterable[Origin]) -> Branches:
    """Read transcripts until the time is up. The rest wait for the next refresh."""
    deadline = time.monotonic() + MAX_SECONDS
    by_session: dict[str, list[Origin]] = {}
    for origin in origins:
        by_session.setdefault(origin.session, []).append(origin)
    located = transcripts.locate(project, by_session)
    store = own_store.find(project).folder
    found = {}
    for session, group in by_session.items():
        written = {}
        if session in located:
            paths = [origin.path for origin in group]
            written = transcripts.branches(located[session], paths, store)
        for origin in group:
            if origin.path in written:
                found[origin.key] = written[origin.path]
            elif abs(time.time() - origin.modified) > GRACE_SECONDS:
                found[origin.key] = ""
        if time.monotonic() > deadline:
            break
    return found
