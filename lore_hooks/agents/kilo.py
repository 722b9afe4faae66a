"""Kilo, which lore reads but cannot connect. A store is three lists of `- key :: text` lines."""

import hashlib
import os
from pathlib import Path

from lore_hooks import masking
from lore_hooks.agents import agent, slug
from lore_hooks.agents.agent import Agent, StoreLocation
from lore_hooks.memories import parser
from lore_hooks.memories.store import ParsedMemory, Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, spelling, text

SOURCE = "kilo"

_DATA_HOME = "XDG_DATA_HOME"


def stores(project: Project) -> list[Store]:
    """Return the store of each of the project's checkouts that has one."""
    folders = _folders()
    if not folders:
        return []
    chosen_by = _DATA_HOME if os.path.isabs(os.environ.get(_DATA_HOME, "")) else "the default"
    found = []
    for checkout in project.checkouts:
        ending = _folder_suffix(checkout)
        for folder in folders:
            if not folder.name.endswith(ending) or not project.owns(checkout):
                continue
            store = Store(SOURCE, folder, chosen_by, parser=parse, skip=("sessions",))
            if checkout != project.layout.root:
                store = store._replace(qualifier=slug.worktree_label(checkout))
            found.append(store)
    return found


def parse(key: str, source: str) -> ParsedMemory | None:
    """Return a list as one memory that is described by its facts, or None if it has none."""
    facts = []
    # Masked first, because a secret that is cut short can no longer be recognised.
    for line in masking.mask(source).split("\n"):
        line = " ".join(line.split())
        if line and not line.startswith("#"):
            facts.append(line.partition(" :: ")[2] or line.removeprefix("- "))
    if not facts:
        return None  # Kilo starts each file with its headings alone.
    description = text.clip("; ".join(facts), parser.MAX_GUESSED_LENGTH)
    return parser.from_prose(key, source)._replace(description=description)


def _folders() -> list[Path]:
    return dirs.subfolders(dirs.xdg(_DATA_HOME, ".local/share") / "kilo/memory")


def _folder_suffix(checkout: str) -> str:
    """Return the hash that ends the name of a checkout's store."""
    digest = hashlib.sha1(os.fsencode(checkout), usedforsecurity=False)
    return f"-{digest.hexdigest()[:12]}"


def _all_stores(project: Project) -> list[StoreLocation]:
    found = []
    for folder in _folders():
        written = agent.read_json_string(folder / "manifest.json", "canonical")
        root = spelling.to_path(written) if os.path.isabs(written) else None
        found.append(StoreLocation(folder, root))
    return found


AGENT = Agent(
    name="kilo",
    title="Kilo",
    setup=None,
    source=SOURCE,
    stores=stores,
    variables=[_DATA_HOME],
    all_stores=_all_stores,
)
