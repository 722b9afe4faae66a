"""The shared store, which is Claude Code's own and the only one that lore writes to.

Other packages ask this module for what they need to know about a particular agent's files.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from lore_hooks.agents import codex, gemini, slug
from lore_hooks.agents.claude_code import own_store, transcripts
from lore_hooks.agents.trust import admit
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.state.branches import Branches, Origin
from lore_hooks.util import dirs, spelling
from lore_hooks.util.errors import LoreError

SOURCE = own_store.SOURCE
PREFIX = f"{SOURCE}:"
# The source whose stores mix all projects' memories. Each memory names its own folder.
MIXED_SOURCE = codex.SOURCE


def store(project: Project) -> Store:
    """Return the shared store. It may not exist yet, and may be in an untrusted folder."""
    return own_store.main_store(project)


def writable_store(project: Project) -> Store:
    """Return the shared store, or raise LoreError if it is turned off or not trusted."""
    if SOURCE in project.settings.sources_off:
        raise LoreError(f"memories are saved in {SOURCE}, which sources.off turns off")
    found = store(project)
    admitted = admit(project, found)
    if not admitted:
        raise LoreError(f"nothing was changed: {found.folder} is in a folder that is not trusted")
    return admitted


def ignored_directory_settings(project: Project) -> Iterator[tuple[Path, str, bool]]:
    """Yield each file whose `autoMemoryDirectory` is ignored, why, and whether by mistake."""
    return own_store.ignored_directory_settings(project)


def default_folder(project: Project, root: str) -> Path:
    """Return where the store of a repository at `root` is, unless a setting moves it."""
    return own_store.default_folder(project, root)


def store_beside_transcripts(project: Project, folder: Path) -> Path | None:
    """Return the store in `folder` if that is a folder of transcripts, or else None."""
    if folder.parent == own_store.projects_folder(project).resolve():
        return folder / "memory"
    return None


def stores_with_starting_folders(project: Project) -> Iterator[tuple[Path, str]]:
    """Yield every project's store, with the folder that its transcripts say it is for."""
    for folder in dirs.subfolders(own_store.projects_folder(project)):
        if not os.path.isdir(folder / "memory"):
            continue
        for written in sorted(transcripts.starting_folders(folder)):
            started_in = spelling.to_path(written)
            if slug.claude_code_slug(started_in) == folder.name:
                yield folder / "memory", started_in


def folders_worked_in(project: Project) -> list[str]:
    """Return the folders that Claude Code lists as its projects."""
    return transcripts.folders_worked_in(project)


def mixed_stores(project: Project) -> list[Store]:
    """Return the readable stores that hold the memories of all projects together."""
    admitted = [admit(project, found) for found in codex.stores(project)]
    return [found for found in admitted if found]


def stores_at(project: Project, source: str, folder: Path) -> list[Store]:
    """Return the store at a location from `Agent.all_stores`, or `[]` if it may not be read."""
    found = Store(source, folder, "its agent", slug.worktree_label(str(folder.parent)))
    if folder == project.root:
        found = found._replace(qualifier="")
    if source == SOURCE:
        found = found._replace(parser=store(project).parser)
    if source == gemini.SOURCE:
        found = found._replace(skip=gemini.NOT_MEMORIES)
    admitted = admit(project, found)
    return [admitted] if admitted else []


def folders_with_the_same_store(root: str) -> list[str]:
    """Return the other existing folders to which Claude Code gives the same store."""
    return slug.folders_with_same_slug(root)


def look_up_branches(project: Project, origins: Iterable[Origin]) -> Branches:
    """Return the branch that each memory was written on, from its session's transcript."""
    return transcripts.look_up_branches(project, origins)
