"""Whether a repository's own files may say where memories are."""

from lore_hooks.project import Project
from lore_hooks.stores import claude_config


def is_trusted(project: Project) -> bool:
    if project.settings["trusted"]:
        return True
    entries = claude_config.read_json(claude_config.state_file(project.settings)).get("projects")
    if not isinstance(entries, dict):
        return False
    for folder in (project.top, *project.top.parents, project.root, *project.root.parents):
        entry = entries.get(str(folder))
        if isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True:
            return True
    return False


def warn(project: Project, left_out: str) -> None:
    scope = "" if project.layout.common_dir else " --global"
    project.warn(
        f"left out {left_out}: this folder is not trusted. "
        f"Trust it in Claude Code, or run `lore config set{scope} trusted true`."
    )
