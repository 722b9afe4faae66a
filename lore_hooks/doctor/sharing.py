"""Other folders whose path gives the same slug, and so the same store."""

from lore_hooks.agents import shared
from lore_hooks.doctor.finding import Finding
from lore_hooks.git.layout import find_layout
from lore_hooks.project import Project


def find(project: Project) -> list[Finding]:
    root = project.layout.root
    store = shared.store(project).folder
    if store != shared.default_folder(project, root):
        return []
    return [
        Finding(
            "shared",
            "another folder has the same store, so Claude Code mixes the two projects' notes",
            "Rename one of them, or set autoMemoryDirectory in its .claude/settings.local.json.",
            other,
            f"shares {store}",
        )
        for other in shared.folders_with_the_same_store(root)
        if find_layout(other).root == other
    ]
