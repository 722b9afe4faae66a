"""Tell of a store that was emptied or lost many notes."""

import os

from lore_hooks.history import location
from lore_hooks.project import Project
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError


def lines(project: Project) -> list[str]:
    if not os.path.exists(location.deletion_flag(project)):
        return []

    from lore_hooks.history import losses

    try:
        found = losses.untold(project)
    except LoreError:
        return []
    said = []
    for loss in found:
        said += [f"lore: {text.one_line(loss.summary)}. To bring them back:", f"  {loss.command}"]
    return said
