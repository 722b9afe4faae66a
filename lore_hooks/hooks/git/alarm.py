"""Tell of a store that was emptied or lost many notes."""

import os

from lore_hooks.history import location
from lore_hooks.hooks import output
from lore_hooks.project import Project
from lore_hooks.state import shown
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError


def lines(project: Project) -> list[str]:
    """Return the alarm, if it is due. It stays due at a terminal until one has shown it."""
    try:
        deleted_at = os.stat(location.deletion_flag(project)).st_mtime_ns
    except OSError:
        return []
    at_terminal = output.is_at_terminal()
    if not at_terminal and not shown.claim_piped_alarm(project.layout, deleted_at):
        return []

    from lore_hooks.history import losses

    try:
        found = losses.untold(project) if at_terminal else losses.for_alarm(project)
    except LoreError:
        return []
    said = []
    for loss in found:
        said += [f"lore: {text.one_line(loss.summary)}. To bring them back:", f"  {loss.command}"]
        if loss.possible_cause:
            said.append(f"  {loss.possible_cause}")
    return said
