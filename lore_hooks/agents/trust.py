"""Whether a repository's own files may say where memories are."""

import os
import sys

from lore_hooks.agents.claude_code import config
from lore_hooks.project import Project
from lore_hooks.util import dirs, files, spelling


def is_trusted(project: Project) -> bool:
    if project.settings["trusted"]:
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
            if any(spelling.same(trusted, folder) for folder in folders):
                return True
    return False


def _folders_that_count(project: Project) -> list[str]:
    folders = [project.layout.top, project.layout.root]
    # Trust stops at a repository's root, or trusting ~/code would trust every clone in it.
    if not project.layout.has_git:
        folders += [str(parent) for parent in project.top.parents]
    if sys.platform == "darwin":
        folders += [spelling.composed(folder) for folder in folders]
    return folders


def warn(project: Project, left_out: str) -> None:
    scope = ""
    if not project.layout.common_dir:
        scope = " --global"
    elif not _is_here(project):
        import shlex

        scope = f" --project {shlex.quote(project.layout.root)}"
    project.warn(
        f"left out {left_out}: this folder is not trusted. "
        f"Trust it in Claude Code, or run `lore config set{scope} trusted true`."
    )


def _is_here(project: Project) -> bool:
    try:
        return dirs.inside(os.getcwd(), project.layout.top)
    except OSError:
        return False
