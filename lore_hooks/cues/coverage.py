"""The memories that can have cues, and whether theirs are current."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.memories.memory import HISTORY, INDEX, Memory, masked_id
from lore_hooks.project import Project
from lore_hooks.state import cues
from lore_hooks.state.cues import Cues

CURRENT = "current"
OUTDATED = "outdated"
MISSING = "missing"


class MemoryCues(NamedTuple):
    memory: Memory
    cues: Cues | None

    @property
    def status(self) -> str:
        if not self.cues:
            return MISSING
        if self.cues.digest != self.memory.digest:
            return OUTDATED
        return CURRENT

    def record(self) -> dict[str, object]:
        """The public JSON form, which can be imported again."""
        found = self.cues or Cues("", [], [], [], "")
        return {
            "name": self.memory.key,
            "scope": found.scope or None,
            "paths": found.paths,
            "words": found.words,
            "tasks": found.tasks,
            "id": self.memory.id,
            "status": self.status,
        }


def can_have_cues(memory: Memory) -> bool:
    return memory.memory_type not in (INDEX, HISTORY)


def pair_with_cues(project: Project, memories: Sequence[Memory]) -> list[MemoryCues]:
    """The memories must be unmasked, because cues are kept by the real id."""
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
    return pair_with_cues(project, recall.memories(project))


def without_current_cues(project: Project) -> list[Memory]:
    """Those without current cues."""
    return [note.memory for note in load(project) if note.status != CURRENT]


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")


class NameIndex:
    """Finds a memory as `lore show` does, but fast enough for thousands of rows.

    A file's name wins over a frontmatter name, which several memories may share.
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
        for table in self._ranks[:-1]:
            if name in table:
                return list(table[name].values())
        return list(self._ranks[-1].get(_normalize_name(name), {}).values())
