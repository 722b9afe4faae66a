"""Notes that were lost, and a history that cannot be used."""

import os

from lore_hooks import recall
from lore_hooks.doctor.finding import Finding
from lore_hooks.history import database, location, losses
from lore_hooks.project import Project
from lore_hooks.util.errors import LoreError


def find(project: Project) -> list[Finding]:
    findings = []
    for path in location.set_aside(project):
        remedy = "Delete it, unless you want to recover its versions with sqlite3."
        problem = "a damaged history was set aside"
        findings.append(Finding("history", problem, remedy, str(path), needs_action=False))
    if not project.settings["history.days"]:
        return findings
    _warn_if_unwritable(project)
    if not location.exists(project):
        return findings
    try:
        found = losses.find(project, recall.look(project))
    except database.InterruptedWriteError:
        return findings
    except database.DamagedError as error:
        remedy = "Put a backup in its place, or the next read sets it aside and begins a new one."
        return [*findings, Finding("history", "the history is damaged", remedy, "", str(error))]
    except LoreError as error:
        project.warn(str(error))
        return findings
    for loss in found:
        remedy = f"Run `{loss.command}`. If it was meant, this goes after a week."
        if loss.possible_cause:
            remedy += f" {loss.possible_cause}"
        problem = "a store was emptied, or lost many memories at once"
        findings.append(Finding("lost", problem, remedy, "", loss.summary))
    return findings


def _warn_if_unwritable(project: Project) -> None:
    path = location.database(project)
    while not os.path.exists(path):
        path = path.parent
    if not os.access(path, os.W_OK):
        project.warn(f"no history is kept from here, because {path} cannot be written")
