"""Stores that hold this repository's memories, but that Claude Code no longer reads."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_hooks import dirs, files, state, text
from lore_hooks.doctor.finding import Finding
from lore_hooks.errors import LoreError
from lore_hooks.mirror import terms
from lore_hooks.project import Project
from lore_hooks.stores import claude_code, pointers, scanner, slug, transcripts
from lore_hooks.stores.store import Store


def find(project: Project) -> list[Finding]:
    if claude_code.NAME in project.settings["sources.off"]:
        return []
    current = claude_code.own_store(project).folder
    present = _contents(current)
    accounted_for = {*map(text.digest, present), *state.read(project.layout.common_dir, "adopted")}
    found, seen = [], {os.path.realpath(current)}
    for folder, evidence, moved_from in _candidates(project):
        if os.path.realpath(folder) in seen:
            continue
        missing = [data for data in _contents(folder) if text.digest(data) not in accounted_for]
        if moved_from and missing:
            evidence = _likeness(project, moved_from, missing, is_empty=not present)
        if missing and evidence:
            seen.add(os.path.realpath(folder))
            number = text.count(len(missing), "memory", "memories")
            found.append(
                Finding(
                    "orphaned",
                    f"Claude Code no longer reads a store that {'may be' if moved_from else 'was'} "
                    "this repository's",
                    f"Look at it, then run: lore adopt {shlex.quote(str(folder))}",
                    str(folder),
                    f"{number}; {evidence}",
                )
            )
    return found


def _contents(folder: Path) -> list[bytes]:
    """The memory files. An index counts only in a store that has nothing else."""
    found, index = [], []
    with suppress(LoreError):
        for file in scanner.scan(Store(claude_code.NAME, folder, ""), lambda _: None):
            with suppress(OSError):
                if not pointers.is_index(file.key):
                    found.append(files.read(file.path))
                elif pointers.own_facts(pointers.read_lines(file.path)):
                    index.append(files.read(file.path))
    return found or index


def _candidates(project: Project) -> Iterator[tuple[Path, str, str | None]]:
    """A store and the evidence for it, or else the vanished folder that it was made for."""
    for store, root in state.read(project.layout.common_dir, "stores").items():
        # A copy of a repository inherits these records, but not the original's memories.
        if project.owns(root):
            yield Path(store), f"lore read it for this repository, at {root}", None
    for checkout in project.checkouts:
        if project.owns(checkout):
            evidence = f"it is the default store of {checkout}, a checkout of this repository"
            yield claude_code.folder_for(project, checkout), evidence, None
    for folder in dirs.subfolders(claude_code.projects_folder(project)):
        if not os.path.isdir(folder / "memory"):
            continue
        for cwd in sorted(transcripts.starting_folders(folder)):
            if slug.capped(cwd) != folder.name:
                continue
            if project.owns(cwd):
                yield folder / "memory", f"its sessions ran in {cwd}", None
            elif not os.path.exists(cwd):
                yield folder / "memory", "", cwd


def _likeness(project: Project, gone: str, contents: list[bytes], *, is_empty: bool) -> str:
    """Why a vanished folder may be this repository, which moved before lore had seen it."""
    notes = b"\n".join(contents).decode("utf-8", "ignore")
    named = [path for path in terms.paths(notes) if "/" in path and "." in path.rpartition("/")[2]]
    here = sorted(path for path in named if os.path.exists(project.top / path))
    ran = f"its sessions ran in {gone}, which is gone"
    if len(here) >= 2 and 2 * len(here) >= len(named):
        return f"{ran}, and it names files that are here, such as {here[0]}"
    if len(named) >= 2 and not here:
        return ""
    if os.path.basename(gone) == project.root.name:
        return f"{ran} and had this repository's name"
    if is_empty and os.path.dirname(gone) == str(project.root.parent):
        return f"{ran} and lay beside this repository, which has no memories"
    return ""
