"""Choose the memories that `lore review` shows, with the reasons for each."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.doctor import contents
from lore_hooks.doctor.finding import Finding
from lore_hooks.memories.memory import HISTORY, INDEX, Memory
from lore_hooks.project import Project
from lore_hooks.state import marks
from lore_hooks.util import times

_OLD_DAYS = 90
# The kinds of reason, most pressing first.
_KINDS = ("conflict", "stale", "duplicate", "old")
# The reasons that depend on another memory.
_PAIRED = ("conflict", "duplicate")


class Reason(NamedTuple):
    """Why a memory is due for review."""

    kind: str
    detail: str


class Item(NamedTuple):
    """A memory that is due for review, with its most pressing reason first."""

    memory: Memory
    reasons: list[Reason]


def due_items(project: Project) -> list[Item]:
    """Return the memories to review, by their most pressing reason and then oldest first.

    Memories that the user has kept or muted are left out.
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
        own = reasons.get(one.file_path, []) + _age_reasons(one)
        if own:
            items.append(Item(one, sorted(own, key=_rank)))
    return sorted(items, key=_urgency)


def still_due(project: Project, items: Sequence[Item]) -> list[Item]:
    """Return the items that are still due after a memory was edited or forgotten.

    The other memory of a pair may no longer be a duplicate or in conflict.
    """
    if not any(reason.kind in _PAIRED for item in items for reason in item.reasons):
        return list(items)
    paired = _reasons_by_file(contents.find_duplicates(recall.memories(project)))
    due = []
    for item in items:
        reasons = [reason for reason in item.reasons if reason.kind not in _PAIRED]
        reasons += paired.get(item.memory.file_path, [])
        if reasons:
            due.append(Item(item.memory, sorted(reasons, key=_rank)))
    return due


def _reasons_by_file(findings: Iterable[Finding]) -> dict[str, list[Reason]]:
    reasons: dict[str, list[Reason]] = {}
    for finding in findings:
        reasons.setdefault(finding.file, []).append(Reason(finding.kind, finding.detail))
    return reasons


def _age_reasons(one: Memory) -> list[Reason]:
    if one.memory_type == INDEX or time.time() - one.modified < _OLD_DAYS * times.DAY:
        return []
    return [Reason("old", f"last changed {times.ago(one.modified)}")]


def _rank(reason: Reason) -> int:
    return _KINDS.index(reason.kind)


def _urgency(item: Item) -> tuple[int, float]:
    return _rank(item.reasons[0]), item.memory.modified
