"""Decide whether a repository's own stores and settings may be read.

A clone can bring memories, settings and symbolic links with it. They count only once the user
trusts the folder, and even then no link may lead out of the working tree.
"""

import os
import shlex
import sys
from pathlib import Path

from lore_hooks.agents import slug
from lore_hooks.agents.agent import once_per_project
from lore_hooks.agents.claude_code import config
from lore_hooks.memories import parser
from lore_hooks.memories.store import ParsedMemory, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling, text


def is_trusted(project: Project) -> bool:
    """Return whether the user trusts the project, in lore's settings or in Claude Code."""
    return project.settings.trusted or _claude_code_trusts(project)


def admit(project: Project, store: Store) -> Store | None:
    """Return the store if it may be read, or else warn and return None.

    A store in a working tree needs trust, and is returned with `confined` set.
    """
    if store.is_admitted or not project.layout.has_git:
        return store
    if not store.confined and not _is_in_a_working_tree(project, store.folder):
        return store
    if not is_trusted(project):
        warn_untrusted(project, f"the memories in {store.folder}")
        return None
    return store._replace(confined=True)


def stores_in_tree(project: Project, tree: str, store: Store) -> list[Store]:
    """Return the store, prepared for the working tree `tree`, or `[]` if it is unusable."""
    project.depends_on(store.folder)
    if not os.path.isdir(store.folder) or not project.owns(tree):
        return []
    if dirs.is_inside(store.folder, tree):
        if not dirs.is_inside(os.path.realpath(store.folder), tree):
            project.warn(f"skipped {store.folder}: a link that leaves the working tree")
            return []
        # Agents make the folder before they have a memory, which is no reason to ask for trust.
        if _is_empty(store.folder) and not is_trusted(project):
            return []
        store = store._replace(confined=True)
    return [as_tracked(project, tree, store)]


def as_tracked(project: Project, tree: str, store: Store) -> Store:
    """Return the store with ids that name its worktree, and a parser that marks duplicates."""

    def parse(key: str, source: str) -> ParsedMemory | None:
        # A tracked file is in every worktree. Copies with the same text count as one memory.
        memory = parser.parse(key, source)
        if memory is None:
            return None
        place = spelling.to_text(f"{store.qualifier}/{key}")
        return memory._replace(duplicate_key=text.digest(f"{place}\0{source}"))

    qualifier = store.qualifier
    if tree != project.layout.root:
        qualifier = "+".join(filter(None, [qualifier, slug.worktree_label(tree)]))
    return store._replace(qualifier=qualifier, parser=parse)


def warn_untrusted(project: Project, left_out: str) -> None:
    """Warn that something was left out, and say how to trust the project."""
    scope = ""
    if not project.layout.common_dir:
        scope = " --global"
    elif not _contains_cwd(project):
        scope = f" --project {shlex.quote(project.layout.root)}"
    project.warn(
        f"left out {left_out}: this folder is not trusted. "
        f"Trust it in Claude Code, or run `lore config set{scope} trusted true`."
    )


# The result is cached because Claude Code's state file can hold many megabytes.
@once_per_project
def _claude_code_trusts(project: Project) -> bool:
    folders = _folders_that_count(project)
    for key, entry in config.project_entries(project.settings).items():
        if isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True:
            trusted = spelling.to_path(key)
            if any(spelling.is_same_path(trusted, folder) for folder in folders):
                return True
    return False


def _folders_that_count(project: Project) -> list[str]:
    """Return the folders whose trust in Claude Code extends to this project."""
    folders = [project.layout.top, project.layout.root]
    # Trust stops at a repository's root, or trusting ~/code would trust every clone in it.
    if not project.layout.has_git:
        folders += [str(parent) for parent in project.top.parents]
    if sys.platform == "darwin":
        folders += [spelling.to_nfc(folder) for folder in folders]
    return folders


def _contains_cwd(project: Project) -> bool:
    try:
        return dirs.is_inside(os.getcwd(), project.layout.top)
    except OSError:
        return False


def _is_in_a_working_tree(project: Project, folder: Path) -> bool:
    home = os.path.realpath(dirs.home())
    # The unresolved path counts too: a link that came with the clone could lead anywhere.
    for path in {str(folder), os.path.realpath(folder)}:
        for tree in (path, *map(str, Path(path).parents)):
            # A dotfiles repository holds the whole home folder, and the agents' folders with it.
            if project.is_checkout(tree) and not dirs.is_inside(home, tree) and project.owns(tree):
                return True
    return False


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not any(entries)
    except OSError:
        return False
