"""Tell the user, once, that lore keeps old versions of their notes."""

import os

from lore_hooks.cli import output
from lore_hooks.history import location
from lore_hooks.project import Project
from lore_hooks.util import dirs, files


def give(project: Project) -> None:
    days = project.settings["history.days"]
    told = dirs.state() / "history-notice"
    if not days or os.path.exists(told) or not location.exists(project):
        return
    try:
        told.touch(0o600, exist_ok=False)
    except OSError:
        return
    files.give_to_folder_owner(told)
    output.note(
        f"lore: notes that are replaced or deleted are kept for {days} days in "
        f"{location.folder(project).parent} (see `lore log`).",
        "To turn that off: lore config set --global history.days 0",
    )
