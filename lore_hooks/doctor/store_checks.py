"""Check whole stores: orphaned ones, ones that two projects share, and their history."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.doctor.finding import Finding
from lore_hooks.git.layout import find_layout
from lore_hooks.history import database, losses
from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.search import terms
from lore_hooks.state import projects
from lore_hooks.util import encoding, spelling, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import adopt


def find_orphaned_stores(project: Project) -> list[Finding]:
    """Return a finding for each store of this repository that Claude Code no longer reads."""
    if shared.SOURCE in project.settings.sources_off:
        return []
    current = shared.store(project)
    found = []
    neighbours = []
    seen = {spelling.canonical(current.folder)}
    started = list(shared.stores_with_starting_folders(project))
    for folder, evidence in _former_stores(project, started):
        if not os.path.isdir(folder):
            continue
        canonical = spelling.canonical(folder)
        if canonical not in seen:
            seen.add(canonical)
            missing = _unadopted_files(project, folder, current, is_ours=True)
            if missing:
                found.append(_orphan_finding(folder, missing, "was", evidence))
    for folder, cwd in started:
        if spelling.canonical(folder) in seen or os.path.exists(cwd):
            continue
        # The repository may have moved from there before lore had seen it.
        missing = _unadopted_files(project, folder, current, is_ours=False)
        if not missing:
            continue
        named = _named_files(missing)
        here = sorted(path for path in named if os.path.exists(project.top / path))
        if len(named) >= 2 and not here:
            continue  # The memories are about another repository's files.
        ran = f"its sessions ran in {cwd}, which is gone"
        if len(here) >= 2 and 2 * len(here) >= len(named):
            why = f"{ran}, and it names files that are here, such as {here[0]}"
            found.append(_orphan_finding(folder, missing, "may be", why))
        elif os.path.basename(cwd) == project.root.name:
            why = f"{ran}, and that had this repository's name"
            found.append(_orphan_finding(folder, missing, "may be", why))
        elif _could_be_renamed(project, cwd, current, missing):
            why = f"{ran} and lay beside this repository, which has no memories"
            neighbours.append(_orphan_finding(folder, missing, "may be", why))
    # If several folders beside this one have gone, none is likely enough to call for action.
    likely = len(neighbours) == 1 and not found
    return found + [replace(finding, needs_action=likely) for finding in neighbours]


def find_shared_stores(project: Project) -> list[Finding]:
    """Return a finding for each other folder whose path maps to this project's store."""
    root = project.layout.root
    store = shared.store(project).folder
    if store != shared.default_folder(project, root):
        return []
    return [
        Finding(
            "shared",
            "another folder has the same store, so Claude Code mixes the two projects' memories",
            "Rename one of them, or set autoMemoryDirectory in its .claude/settings.local.json.",
            other,
            f"shares {store}",
        )
        for other in shared.folders_with_the_same_store(root)
        if find_layout(other).root == other
    ]


def find_history_problems(project: Project) -> list[Finding]:
    """Return findings for a damaged history, and for stores that lost many memories."""
    findings = []
    for path in database.damaged_copies(project):
        remedy = "Delete it, unless you want to recover its versions with sqlite3."
        problem = "a damaged history was set aside"
        findings.append(Finding("history", problem, remedy, str(path), needs_action=False))
    if not project.settings.history_days:
        return findings
    _warn_if_unwritable(project)
    if not database.exists(project):
        return findings
    try:
        found = losses.find_losses(project, recall.survey_stores(project))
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


def _orphan_finding(
    folder: Path, missing: list[tuple[File, bytes]], verb: str, why: str
) -> Finding:
    return Finding(
        "orphaned",
        f"Claude Code no longer reads a store that {verb} this repository's",
        f"Look at it, then run: lore adopt {shlex.quote(str(folder))}",
        str(folder),
        f"{text.count(len(missing), 'memory', 'memories')}; {why}",
    )


def _unadopted_files(
    project: Project, folder: Path, current: Store, *, is_ours: bool
) -> list[tuple[File, bytes]]:
    """Return the files in `folder` that the current store lacks, with their contents."""

    def warn(message: str) -> None:
        if is_ours:
            project.warn(message)

    try:
        return adopt.files_to_adopt(
            projects.adopted_digests(project.layout),
            Store(shared.SOURCE, folder, "history"),
            current,
            warn,
        )
    except LoreError:
        return []  # Too many files for a store: the setting that named it was a mistake.


def _former_stores(project: Project, started: list[tuple[Path, str]]) -> Iterator[tuple[Path, str]]:
    """Yield each store that was this repository's, with the evidence for that."""
    for use in projects.used_stores(project.layout):
        # A copy of a repository inherits these records, but not the original's memories.
        if project.owns(use.root):
            yield use.folder, f"lore read it for this repository, at {use.root}"
    for checkout in filter(project.owns, project.checkouts):
        evidence = f"it is the default store of {checkout}, a checkout of this repository"
        yield shared.default_folder(project, checkout), evidence
    for folder, cwd in started:
        if project.owns(cwd):
            yield folder, f"its sessions ran in {cwd}"


def _named_files(missing: list[tuple[File, bytes]]) -> list[str]:
    """Return the paths in these memories that have both a folder and an extension."""
    combined = "\n".join(encoding.decode_lossy(data) for _, data in missing)
    named = []
    for path in terms.paths(combined):
        _, slash, name = path.rpartition("/")
        if slash and "." in name:
            named.append(spelling.to_path(path))
    return named


def _could_be_renamed(
    project: Project, gone: str, current: Store, missing: list[tuple[File, bytes]]
) -> bool:
    """Return whether this repository may be the folder `gone` under a new name."""
    is_beside = spelling.is_same_path(os.path.dirname(gone), str(project.root.parent))
    if not is_beside or any(current.folder.glob("*.md")):
        return False
    # A repository that was made after the memories cannot be the one that they are about.
    with suppress(OSError, ValueError):
        made = min(
            path.lstat().st_mtime for path in Path(project.layout.common_dir or "").iterdir()
        )
        return made <= max(file.changed for file, _ in missing)
    return False


def _warn_if_unwritable(project: Project) -> None:
    path = database.path_for(project)
    while not os.path.exists(path):
        path = path.parent
    if not os.access(path, os.W_OK):
        project.warn(f"no history is kept from here, because {path} cannot be written")
