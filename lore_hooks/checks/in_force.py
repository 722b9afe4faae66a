"""Collect the rules that are in force: the memories' own, their cues', and the approved ones."""

from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.memories import rules
from lore_hooks.memories.memory import Memory, masked_id
from lore_hooks.memories.rules import Rule
from lore_hooks.mirror.view import View
from lore_hooks.project import Project
from lore_hooks.recall import refreshing
from lore_hooks.state import cues, enforced, marks


class MemoryRule(NamedTuple):
    """A rule, with the memory that it belongs to."""

    rule: Rule
    id: str
    name: str
    description: str
    is_enforced: bool
    # None if the memory of an enforced rule has been deleted.
    memory: Memory | None


class _Written(NamedTuple):
    memory: Memory
    rules: list[Rule]
    is_valid: bool


class Loaded(NamedTuple):
    rules: list[MemoryRule]
    # Whether a rule in the `--memories` folder is invalid. A typo must not pass a team's check.
    is_team_rule_invalid: bool


def load(project: Project) -> list[MemoryRule]:
    """Return the rules of `load_for_check`."""
    return load_for_check(project).rules


def load_for_check(project: Project) -> Loaded:
    """Refresh, and return the rules of `in_view`."""
    return refreshing.read(project, lambda view: in_view(project, view)) or in_view(project, None)


def in_view(project: Project, view: View | None) -> Loaded:
    """Return the project's rules, the enforced ones first, and warn about invalid ones.

    A muted or superseded memory has only its enforced rules. `view` is None for empty stores.
    """
    # What a person has approved holds under `--memories` too, which changes `project.id`.
    own_id = project.identity.id
    approvals = enforced.read(own_id)
    for problem in filter(None, [enforced.problem(own_id), cues.problem(project.id)]):
        project.warn(problem)
    written = _read(project, view, list(approvals)) if view else {}
    found = []
    for memory_id, approval in approvals.items():
        memory = written[memory_id].memory if memory_id in written else None
        found += _of_approval(project, memory_id, approval, memory)
    muted = marks.muted_ids(project.id)
    for memory_id, (memory, own, _) in written.items():
        if memory_id in muted or memory.is_superseded:
            continue
        approved = approvals[memory_id].rules if memory_id in approvals else []
        about = memory.id, memory.name, memory.description or ""
        found += [MemoryRule(one, *about, False, memory) for one in own if one not in approved]
    is_valid = all(one.is_valid for one in written.values())
    return Loaded(found, bool(project.memory_folder) and not is_valid)


def approved(project: Project) -> list[MemoryRule]:
    """Return only the enforced rules, without their memories. No store is read."""
    approvals = enforced.read(project.identity.id).items()
    return [rule for key, one in approvals for rule in _of_approval(project, key, one, None)]


def of_memory(project: Project, memory_id: str) -> list[Rule]:
    """Return the rules that a memory has now, whether or not they are in force."""
    written = refreshing.read(project, lambda view: _read(project, view, [memory_id])) or {}
    return written[memory_id].rules if memory_id in written else []


def _of_approval(
    project: Project, memory_id: str, approval: enforced.Approval, memory: Memory | None
) -> list[MemoryRule]:
    about = memory_id, approval.name, approval.description
    if project.masked:
        about = masked_id(memory_id), masking.mask(about[1]), masking.mask(about[2])
    return [MemoryRule(one, *about, True, memory) for one in approval.rules]


def _read(project: Project, view: View, further_ids: list[str]) -> dict[str, _Written]:
    """Return the memories that have rules or are among `further_ids`, by unmasked id."""
    own = view.listed_rules()
    cued = {memory_id: one.rules for memory_id, one in cues.read(project.id).items() if one.rules}
    rowids = view.rowids({*own, *cued, *further_ids})
    loaded = view.load(rowids.values())
    found = {}
    for memory_id, rowid in sorted(rowids.items()):
        memory = loaded[rowid]
        warnings: list[str] = []
        parsed = rules.parse(own.get(memory_id), warnings.append)
        parsed += rules.parse(cued.get(memory_id), warnings.append)
        for warning in warnings:
            project.warn(f"{memory.id}: {warning}")
        found[memory_id] = _Written(memory, list(dict.fromkeys(parsed)), not warnings)
    return found
