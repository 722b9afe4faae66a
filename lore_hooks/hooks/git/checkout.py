"""The post-checkout hook, which shows a summary of the memories after a branch switch."""

import os
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.git import refs
from lore_hooks.git.layout import find_layout
from lore_hooks.history import database, losses
from lore_hooks.hooks.git import display
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import HISTORY, Memory, masked_id
from lore_hooks.project import Project
from lore_hooks.recall.branch import for_branch
from lore_hooks.search import git_changes
from lore_hooks.search.change import Change
from lore_hooks.state import shown
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_LABEL = 30


class _Entry(NamedTuple):
    label: str
    memory: Memory
    evidence: str = ""


def run(memories: str | None = None) -> None:
    """Print the summary and any deletion alarm, unless HEAD is detached."""
    layout = find_layout(os.getcwd())
    branch = refs.current_branch(layout)
    if not branch:
        return
    project = display.open_for_hook(layout, memories)
    project.branch = branch  # So that it is not read again.
    if project.settings.checkout_show == "off":
        recall.refresh(project)
        return
    display.print_lines(_summary(project, branch))
    display.print_lines(display.deletion_alarm(project))


def _summary(project: Project, branch: str) -> list[str]:
    """Return the summary's lines, and record which memories it has covered."""
    overview = recall.overview(project, lambda: _branch_change(project))
    memories = [memory for memory in overview.memories if memory.memory_type != HISTORY]
    memories.sort(key=lambda memory: -memory.modified)
    at_terminal = display.is_at_terminal()
    new, changed, missing = shown.since_last_summary(
        project.layout, memories, at_terminal=at_terminal
    )
    deleted = _count_deleted(project, missing)
    if not memories and not deleted:
        return []
    shown.record_summary(project.layout, memories, at_terminal=at_terminal)

    own = for_branch(project, memories)
    label = text.clip_to_columns(f"saved on {text.one_line(branch)}", MAX_LABEL)
    entries = {memory.id: _Entry(label, memory) for memory in own.saved_on}
    entries |= {memory.id: _Entry("named like branch", memory) for memory in own.named_like}
    relevant = overview.relevant[: recall.reminder_count(overview.relevant)]
    for found in relevant:
        entry = _Entry("about this branch", found.memory, found.evidence)
        entries.setdefault(found.memory.id, entry)
    for label, group in (("new", new), ("changed", changed)):
        for memory in group:
            entries.setdefault(memory.id, _Entry(label, memory))

    total = text.count(len(memories), "memory", "memories")
    heading = f"lore: {total} for {text.one_line(project.root.name)}"
    news = []
    if new:
        news.append(f"{len(new)} new")
    if changed:
        news.append(f"{len(changed)} changed")
    if deleted:
        news.append(f"{deleted} deleted")
    if len(news) > 2:
        news = [", ".join(news[:-1]), news[-1]]
    if news:
        heading += f", {' and '.join(news)} since your last switch"
    unmuted = [entry for entry in entries.values() if entry.memory.id not in overview.muted_ids]
    if project.settings.checkout_show == "news" and not (unmuted or news or project.warnings):
        return []
    lines, left_out = _lay_out(heading + display.warnings_suffix(project), unmuted)
    labels = {entry.memory.id: entry.label for entry in left_out}
    if labels:
        shown.record_left_out(project.layout, branch, labels)
    listed = [one for one in relevant if one.memory.id not in labels]
    display.log_reminders(project, "switch", listed)
    return lines


def _branch_change(project: Project) -> Change:
    return display.change_or_empty(
        lambda: git_changes.on_branch(project.layout, project.default_branch)
    )


def _count_deleted(project: Project, missing: Collection[str]) -> int:
    """Return how many of the missing memories the history knows to be deleted.

    `missing` holds digests of ids. A memory may also be missing because its store was not read.
    """
    if not missing or not database.exists(project):
        return 0
    try:
        ids = losses.deleted_ids(project)
    except LoreError:
        return 0
    ids = [one for one in ids if not pointers.is_index_of_any_folder(one.partition(":")[2])]
    if project.masked:
        ids = [masked_id(memory_id) for memory_id in ids]
    return sum(text.digest(memory_id) in missing for memory_id in ids)


def _lay_out(heading: str, entries: list[_Entry]) -> tuple[list[str], list[_Entry]]:
    """Return the summary's lines, and the entries that do not fit and so are only counted."""
    columns = display.columns()
    room = display.MAX_LINES - 1
    sizes = [row.lines_needed(columns) for row in _rows(entries)]
    fitting = entries
    if sum(sizes) > room:
        room -= 1  # The last line counts the entries that do not fit.
        fitting = _fair_share(entries, sizes, room)
    lines = [
        text.clip_to_columns(heading, columns),
        *display.lay_out(_rows(fitting), columns, room),
    ]
    left_out = [entry for entry in entries if entry not in fitting]
    if left_out:
        lines.append(text.clip_to_columns(f"  and {len(left_out)} more: lore list --more", columns))
    return lines, left_out


def _fair_share(entries: list[_Entry], sizes: list[int], room: int) -> list[_Entry]:
    """Return the entries that fit, taken from each label in turn so that none hides the others."""
    seen: Counter[str] = Counter()
    turns = []
    for position, entry in enumerate(entries):
        turns.append((seen[entry.label], position))
        seen[entry.label] += 1
    chosen = []
    for _, position in sorted(turns):
        room -= sizes[position]
        if room < 0:
            break
        chosen.append(position)
    return [entries[position] for position in sorted(chosen)]


def _rows(entries: list[_Entry]) -> list[display.Row]:
    """Return a row for each entry, with the labels padded to one width."""
    width = max((text.width(entry.label) for entry in entries), default=0)
    found = []
    for label, memory, evidence in entries:
        padding = " " * (width - text.width(label))
        found.append(display.Row(f"  {label}{padding}  ", memory, evidence))
    return found
