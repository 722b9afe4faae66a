"""Find which memories can have cues, and whether their cues are current."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks import model_command, recall
from lore_hooks.agents import shared
from lore_hooks.memories.memory import (
    CORRECTION,
    HISTORY,
    INDEX,
    Memory,
    masked_id,
    matching,
    named,
)
from lore_hooks.project import Project, open_project
from lore_hooks.state import cues
from lore_hooks.state.cues import Cues
from lore_hooks.util.errors import LoreError

CURRENT = "current"
OUTDATED = "outdated"
MISSING = "missing"


class MemoryCues(NamedTuple):
    """A memory and its stored cues, if it has any."""

    memory: Memory
    cues: Cues | None

    @property
    def status(self) -> str:
        """Return CURRENT, MISSING, or OUTDATED if the memory is newer than its cues."""
        if not self.cues:
            return MISSING
        if self.cues.digest != self.memory.digest:
            return OUTDATED
        return CURRENT

    def record(self) -> dict[str, object]:
        """Return the public JSON form, which can be imported again."""
        found = self.cues or Cues("", [], [], [], "")
        return {
            "name": self.memory.key,
            "scope": found.scope or None,
            "paths": found.paths,
            "words": found.words,
            "tasks": found.tasks,
            **({"rules": found.rules} if found.rules else {}),
            "id": self.memory.id,
            "status": self.status,
        }


class NameIndex:
    """An index that resolves names as `lore show` does, but fast enough for thousands of rows.

    A file name wins over a frontmatter name, which several memories may share.
    """

    def __init__(self, memories: Sequence[Memory]) -> None:
        self._ranks: list[dict[str, dict[str, Memory]]] = [{}, {}, {}, {}, {}]
        for memory in memories:
            spellings = [memory.id, masked_id(memory.id), memory.key, memory.stem, memory.name]
            by_rank = [
                spellings[:2],
                [memory.key],
                [memory.stem],
                [memory.name],
                [_normalize_name(spelling) for spelling in spellings],
            ]
            for table, names in zip(self._ranks, by_rank, strict=True):
                for name in names:
                    table.setdefault(name, {})[memory.id] = memory

    def find(self, name: str) -> list[Memory]:
        """Return the memories that match the name most exactly. There may be none, or several."""
        for table in self._ranks[:-1]:
            if name in table:
                return list(table[name].values())
        return list(self._ranks[-1].get(_normalize_name(name), {}).values())


def can_have_cues(memory: Memory) -> bool:
    return memory.memory_type not in (INDEX, HISTORY)


def find_saved(project: Project, name: str) -> Memory:
    """Return the memory that an agent names to give it cues, preferring the shared store's.

    It is unmasked and has no body. Raise LoreError if there is none, or it can have no cues.
    """
    if project.masked:
        project = open_project(project.top)  # Cues are stored by the real id.
    memories = recall.memories(project, bodies=False)
    own = [one for one in memories if one.id.startswith(shared.PREFIX)]
    found = named(own if matching(own, name) else memories, name)
    if not can_have_cues(found):
        raise LoreError(f"{found.id} is never a reminder, so it takes no cues")
    return found


def pair_with_cues(project: Project, memories: Sequence[Memory]) -> list[MemoryCues]:
    """Return each memory that can have cues, paired with its stored cues.

    The memories must be unmasked, because cues are stored under the real id.
    """
    problem = cues.problem(project.id)
    if problem:
        project.warn(problem)
    if not project.read_only:
        # A refresh may have missed a memory's return, if the lock was taken just then.
        cues.track_deletions(project.id, [], [memory.id for memory in memories])
    known = cues.read(project.id)
    return [
        MemoryCues(memory, known.get(memory.id)) for memory in memories if can_have_cues(memory)
    ]


def load(project: Project) -> list[MemoryCues]:
    """Return the project's memories that can have cues, each paired with its stored cues."""
    return pair_with_cues(project, recall.memories(project))


def without_current_cues(project: Project) -> list[Memory]:
    """Return the memories whose cues are missing or outdated, the user's corrections first."""
    lacking = [entry.memory for entry in load(project) if entry.status != CURRENT]
    return sorted(lacking, key=lambda memory: memory.likely_type != CORRECTION)


def command_to_write(project: Project, suggested: str = model_command.KNOWN[0]) -> str:
    """Return the command line that writes the missing cues, to show to the user."""
    if project.settings.model_command.strip():
        return "lore cues write"
    return f"lore cues write -- {suggested}"


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")
