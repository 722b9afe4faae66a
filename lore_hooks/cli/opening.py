"""Open the project that a command is about, and say at the end what came up."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from lore_hooks.cli import output
from lore_hooks.history import location
from lore_hooks.project import Project, open_project
from lore_hooks.util import dirs, files


@contextmanager
def opened(path: str | None, *, outbound: bool = False) -> Iterator[Project]:
    project = open_project(path, outbound=outbound)
    try:
        yield project
    finally:
        if not outbound:
            _tell_of_history(project)
        output.warn(project.warnings)


def _tell_of_history(project: Project) -> None:
    """Once, the user hears that lore keeps old versions of their notes."""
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
