"""Whether a repository's own files may say where memories are.

The rules for a store in a working tree, whose files a clone may have brought.

Stores that an agent keeps in the working tree, where git may track them.
"""

import os
import shlex
import sys
from pathlib import Path

from lore_hooks.agents import slug
from lore_hooks.agents.claude_code import config
from lore_hooks.memories import parser
from lore_hooks.memories.store import ParsedMemory, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, files, spelling, text


def is_trusted(project: Project) -> bool:
    if project.settings.trusted:
        return True
    # Claude Code's file can hold many megabytes.
    if "trusted" not in project.cache:
        project.cache["trusted"] = _claude_code_trusts(project)
    return bool(project.cache["trusted"])


def _claude_code_trusts(project: Project) -> bool:
    try:
        state = config.read_json(config.state_file(project.settings), files.ANY_SIZE)
    except (OSError, ValueError):
        return False
    entries = state.get("projects")
    if not isinstance(entries, dict):
        return False
    folders = _folders_that_count(project)
    for key, entry in entries.items():
        if isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True:
            trusted = spelling.to_path(key)
            if any(spelling.is_same_path(trusted, folder) for folder in folders):
                return True
    return False


def _folders_that_count(project: Project) -> list[str]:
    folders = [project.layout.top, project.layout.root]
    # Trust stops at a repository's root, or trusting ~/code would trust every clone in it.
    if not project.layout.has_git:
        folders += [str(parent) for parent in project.top.parents]
    if sys.platform == "darwin":
        folders += [spelling.to_nfc(folder) for folder in folders]
    return folders


def warn_untrusted(project: Project, left_out: str) -> None:
    scope = ""
    if not project.layout.common_dir:
        scope = " --global"
    elif not _is_here(project):
        scope = f" --project {shlex.quote(project.layout.root)}"
    project.warn(
        f"left out {left_out}: this folder is not trusted. "
        f"Trust it in Claude Code, or run `lore config set{scope} trusted true`."
    )


def _is_here(project: Project) -> bool:
    try:
        return dirs.is_inside(os.getcwd(), project.layout.top)
    except OSError:
        return False


def admit(project: Project, store: Store) -> Store | None:
    """The store as it may be read, or None if it may not."""
    if store.is_admitted or not project.layout.has_git:
        return store
    if not store.confined and not _is_in_a_working_tree(project, store.folder):
        return store
    if not is_trusted(project):
        warn_untrusted(project, f"the memories in {store.folder}")
        return None
    return store._replace(confined=True)


def _is_in_a_working_tree(project: Project, folder: Path) -> bool:
    home = os.path.realpath(dirs.home())
    # The unresolved path counts too: a link that came with the clone could lead anywhere.
    for path in {str(folder), os.path.realpath(folder)}:
        for tree in (path, *map(str, Path(path).parents)):
            # A dotfiles repository holds the whole home folder, and the agents' folders with it.
            if project.is_checkout(tree) and not dirs.is_inside(home, tree) and project.owns(tree):
                return True
    return False


def stores_in_tree(project: Project, tree: str, store: Store) -> list[Store]:
    """The store as it is read for the working tree `tree`, if it is there."""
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
    """With ids that name the worktree, and a parser that knows a memory's copies in the others."""

    def parse(key: str, source: str) -> ParsedMemory | None:
        # A tracked memory is in every worktree, and is one memory as long as it is the same.
        note = parser.parse(key, source)
        if note is None:
            return None
        place = spelling.to_text(f"{store.qualifier}/{key}")
        return note._replace(duplicate_key=text.digest(f"{place}\0{source}"))

    qualifier = store.qualifier
    if tree != project.layout.root:
        qualifier = "+".join(filter(None, [qualifier, slug.worktree_label(tree)]))
    return store._replace(qualifier=qualifier, parser=parse)


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not any(entries)
    except OSError:
        return False
