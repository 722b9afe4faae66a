"""Sort a project's memories into the groups that the brief and the start-up index both show."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories import series
from lore_hooks.memories.memory import CORRECTION, HISTORY, Memory
from lore_hooks.memories.series import Series
from lore_hooks.project import Project
from lore_hooks.recall import branch

MAX_HANDLE_LENGTH = 80
# Codex summarises every task, so its older summaries would crowd out the memories.
MAX_SUMMARIES = 3

# The types that describe no piece of work. Agents make up others, such as `handoff`, which do.
_BACKGROUND = ("user", "reference")


class Item(NamedTuple):
    """One memory, or a series and its newest member."""

    memory: Memory
    # Why it belongs to the current branch.
    reason: str = ""
    series: Series | None = None

    @property
    def size(self) -> int:
        """Return how many memories it stands for."""
        return len(self.series.memories) if self.series else 1


class Groups(NamedTuple):
    """The memories, newest first. Only a correction of the current branch is in two groups."""

    on_branch: list[Item]
    corrections: list[Item]
    # Project memories and the latest task summaries.
    work: list[Item]
    # The sections of indexes that hold facts.
    sections: list[Item]
    background: list[Item]
    # The superseded and muted memories, and older task summaries.
    set_aside: list[Item]


def group(
    project: Project,
    memories: Sequence[Memory],
    muted_ids: Collection[str],
    relevant: Sequence[Item] = (),
) -> Groups:
    """Return the memories in groups. `relevant` are those that bear on the branch's change."""
    newest = sorted(memories, key=lambda one: -one.modified)
    newest = [one for one in newest if not one.is_whole_index]
    active = [one for one in newest if not one.is_superseded and one.id not in muted_ids]
    of_branch = branch.for_branch(project, active)
    on_branch = _collapsed(of_branch.saved_on, "saved on this branch")
    on_branch += [Item(one, "named like this branch") for one in of_branch.named_like]
    taken = {one.id for one in [*of_branch.saved_on, *of_branch.named_like]}
    on_branch += [
        one for one in relevant if one.memory.id not in taken and not one.memory.is_superseded
    ]
    corrections = [Item(one) for one in active if one.likely_type == CORRECTION]
    taken.update(one.memory.id for one in on_branch + corrections)

    work, sections, background = [], [], []
    summaries = 0
    for memory in active:
        summaries += memory.memory_type == HISTORY
        if memory.id in taken or (memory.memory_type == HISTORY and summaries > MAX_SUMMARIES):
            continue
        taken.add(memory.id)
        if memory.is_section:
            sections.append(Item(memory))
        elif memory.likely_type in _BACKGROUND:
            background.append(memory)
        else:
            work.append(memory)
    set_aside = _collapsed([one for one in newest if one.id not in taken])
    return Groups(
        on_branch, corrections, _collapsed(work), sections, _collapsed(background), set_aside
    )


def handles(memories: Sequence[Memory]) -> dict[str, str]:
    """Return what an agent should ask for each memory by: its name, as everywhere else.

    The id stands in for a name that would not open it, and for that of a linked memory.
    """
    uses = Counter(name for memory in memories for name in {memory.stem, memory.name})
    found = {}
    for memory in memories:
        is_whole = len(memory.name) <= MAX_HANDLE_LENGTH and masking.MASK_OPENING not in memory.name
        opens_it = is_whole and memory.name.isprintable() and uses[memory.name] == 1
        found[memory.id] = memory.name if opens_it and not memory.linked_from else memory.id
    return found


def _collapsed(memories: Sequence[Memory], reason: str = "") -> list[Item]:
    """Return an item for each memory, and one for each series in the place of its newest."""
    by_member = {member.id: one for one in series.find(memories) for member in one.memories}
    items = []
    for memory in memories:
        one = by_member.get(memory.id)
        if not one or one.memories[0] is memory:
            items.append(Item(memory, reason, one))
    return items
