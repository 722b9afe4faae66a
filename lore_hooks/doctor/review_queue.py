"""Choose the memories that `lore review` shows, with the reasons for each."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.doctor import contents
from lore_hooks.doctor.finding import Finding
from lore_hooks.memories import series
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.project import Project
from lore_hooks.state import marks
from lore_hooks.util import times

_OLD_DAYS = 90
# The kinds of reason, most pressing first.
_KINDS = ("conflict", "superseded", "stale", "duplicate", "old", "series")
# The reasons that depend on another memory.
_PAIRED = ("conflict", "duplicate")
# Age says nothing about whether these are still true.
_TIMELESS_TYPES = ("feedback", "user", "reference", INDEX)
# In a name or a description, these words or a date mark a plan or a status.
_PLAN_OR_STATUS = (
    r"(?<![a-z])(?:plan|planned|roadmap|backlog|todo|next[ _-]step|status|progress|pending|wip"
    r"|blocked|paused|draft|hand-?off|sprint)s?(?![a-z])|(?<!\d)20\d\d[-_]\d\d[-_]\d\d"
)


class Reason(NamedTuple):
    """Why a memory is due for review."""

    kind: str
    detail: str


class Item(NamedTuple):
    """A memory or a series that is due for review, with its most pressing reason first."""

    # For a series, the newest member.
    memory: Memory
    reasons: list[Reason]
    # These are set only for a series. Its members come newest first.
    pattern: str = ""
    members: Sequence["Item"] = ()

    @property
    def id(self) -> str:
        """Return the memory's id, or the series' pattern after the prefix of its store."""
        if not self.members:
            return self.memory.id
        return f"{self.memory.id.partition(':')[0]}:{self.pattern}"


def due_items(project: Project) -> list[Item]:
    """Return the items to review, by their most pressing reason and then oldest first.

    Memories that the user has kept or muted are left out, also from a series.
    """
    for problem in (marks.reviews_problem(project.id), marks.mutes_problem(project.id)):
        if problem:
            project.warn(problem)
    memories = [one for one in recall.memories(project) if not one.linked_from]
    stale = list(contents.find_stale_paths(project, memories))
    for finding in stale:
        if not finding.needs_action:
            project.warn(f"{finding.problem}: {finding.detail}")
    reasons = _reasons_by_file([*stale, *contents.find_duplicates(memories)])
    kept = marks.reviewed_digests(project.id)
    muted = marks.muted_ids(project.id)
    items = []
    for one in memories:
        if one.memory_type == HISTORY or one.id in muted or kept.get(one.id) == one.digest:
            continue
        own = reasons.get(one.file_path, []) + _own_reasons(one)
        items.append(Item(one, sorted(own, key=_rank)))
    return sorted((item for item in _with_series(items) if item.reasons), key=_urgency)


def still_due(project: Project, items: Sequence[Item]) -> list[Item]:
    """Return the items that are still due after a memory was edited or forgotten.

    The other memory of a pair may no longer be a duplicate or in conflict.
    """
    if not any(reason.kind in _PAIRED for item in items for reason in item.reasons):
        return list(items)
    paired = _reasons_by_file(contents.find_duplicates(recall.memories(project)))

    def updated(item: Item) -> Item:
        if item.members:
            return _series_item(item.pattern, [updated(member) for member in item.members])
        reasons = [reason for reason in item.reasons if reason.kind not in _PAIRED]
        reasons += paired.get(item.memory.file_path, [])
        return Item(item.memory, sorted(reasons, key=_rank))

    return [item for item in map(updated, items) if item.reasons]


def _with_series(items: list[Item]) -> list[Item]:
    """Return the items with the members of each series replaced by one item."""
    by_id = {item.id: item for item in items}
    # A conflict copy is named after its original, but needs a decision of its own.
    candidates = [
        item.memory
        for item in items
        if item.memory.memory_type != INDEX
        and not any(reason.kind == "conflict" for reason in item.reasons)
    ]
    grouped = []
    for found in series.find(candidates):
        belongs = Reason("series", f"one of {found.pattern}")
        members = [Item(one, [*by_id.pop(one.id).reasons, belongs]) for one in found.memories]
        grouped.append(_series_item(found.pattern, members))
    return [*by_id.values(), *grouped]


def _series_item(pattern: str, members: list[Item]) -> Item:
    """Return the item for a series, with a count and an example for each kind of reason."""
    details: dict[str, dict[str, str]] = {}
    for member in members:
        for reason in member.reasons:
            if reason.kind != "series":
                details.setdefault(reason.kind, {})[member.memory.stem] = reason.detail
    reasons = []
    for kind, by_stem in details.items():
        stem, detail = next(iter(by_stem.items()))
        reasons.append(Reason(kind, f"{len(by_stem)} of them, such as {stem}: {detail}"))
    newest = members[0].memory
    size = f"{len(members)} memories, the newest changed {times.ago(newest.modified)}"
    return Item(newest, sorted([*reasons, Reason("series", size)], key=_rank), pattern, members)


def _reasons_by_file(findings: Iterable[Finding]) -> dict[str, list[Reason]]:
    reasons: dict[str, list[Reason]] = {}
    for finding in findings:
        reasons.setdefault(finding.file, []).append(Reason(finding.kind, finding.detail))
    return reasons


def _own_reasons(one: Memory) -> list[Reason]:
    """Return the reasons that need neither git nor another memory."""
    reasons = []
    if one.is_superseded:
        reasons.append(Reason("superseded", "it says that it no longer applies"))
    if time.time() - one.modified >= _OLD_DAYS * times.DAY and _is_plan_or_status(one):
        reasons.append(Reason("old", f"last changed {times.ago(one.modified)}"))
    return reasons


def _is_plan_or_status(one: Memory) -> bool:
    if one.likely_type in _TIMELESS_TYPES:
        return False
    return bool(re.search(_PLAN_OR_STATUS, f"{one.key} {one.name} {one.description}".lower()))


def _rank(reason: Reason) -> int:
    return _KINDS.index(reason.kind)


def _urgency(item: Item) -> tuple[int, float]:
    return _rank(item.reasons[0]), item.memory.modified
