"""Codex's task summaries: one store for all projects, in which each file names its folder."""

import os

from lore_hooks.agents.agent import Agent
from lore_hooks.memories.memory import HISTORY
from lore_hooks.memories.store import Note, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs

SOURCE = "codex"
VARIABLES = ["CODEX_HOME"]


def stores(project: Project) -> list[Store]:
    moved = dirs.from_environment(*VARIABLES)
    base = moved or dirs.home() / ".codex"
    folders = [base / name / "rollout_summaries" for name in ("memories_v2", "memories")]
    chosen_by = "CODEX_HOME" if moved else "the default"
    return [
        Store(SOURCE, folder, chosen_by, in_prompt=True, parser=_parse)
        for folder in folders
        if os.path.isdir(folder)
    ]


def _parse(key: str, text: str) -> Note | None:
    from lore_hooks.memories import frontmatter, parser

    lines = text.lstrip().split("\n")
    end = next((at for at, line in enumerate(lines) if not line.strip()), len(lines))
    fields = frontmatter.fields(lines[:end])
    if not fields.get("cwd"):
        return None  # Nothing says which project it is about.
    return parser.from_prose(key, "\n".join(lines[end:]))._replace(
        type=HISTORY,
        branch=fields.get("git_branch"),
        modified=_seconds(fields.get("updated_at", "")),
        folder=fields["cwd"],
        duplicate_key=fields.get("thread_id"),
    )


def _seconds(stamp: str) -> float | None:
    from datetime import datetime

    try:
        return datetime.fromisoformat(stamp).timestamp()
    except (ValueError, OverflowError):
        return None


AGENT = Agent("codex", "Codex", SOURCE, stores, VARIABLES)
