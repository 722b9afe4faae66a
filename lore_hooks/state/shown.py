"""Record what the git hooks have shown. Memories are kept as digests, since a name is private too.

Output that was piped to an agent or a git client may have reached nobody, so it is recorded
separately: it is not piped again, but is still shown at a terminal. What a terminal has shown is
not repeated in either place.
"""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lore_hooks.git.layout import Layout
from lore_hooks.memories.memory import INDEX, Memory, masked_id
from lore_hooks.state import storage
from lore_hooks.util import text

_VERSION = {"version": "1"}


class News(NamedTuple):
    """How the memories differ from those of the last summary."""

    new: list[Memory]
    changed: list[Memory]
    # The digests of the ids of the memories that have gone.
    missing: set[str]


class LeftOut(NamedTuple):
    """The entries that did not fit into a summary."""

    branch: str
    # Each entry's label and memory, in the summary's order.
    entries: list[tuple[str, Memory]]
    # How many more there were, whose memories are no longer found.
    gone: int


def since_last_summary(layout: Layout, memories: Sequence[Memory], *, at_terminal: bool) -> News:
    """Return what has changed since the last summary. Before the first one, nothing has."""
    before = _last_summary(layout, at_terminal)
    news = News([], [], set(before))
    if not before:
        return news
    for memory in memories:
        key = text.digest(memory.id)
        news.missing.discard(key)
        # An index changes whenever a memory is saved.
        if memory.memory_type == INDEX:
            continue
        version = before.get(key)
        if version is None:
            news.new.append(memory)
        elif version != memory.digest:
            news.changed.append(memory)
    return news


def record_summary(layout: Layout, memories: Sequence[Memory], *, at_terminal: bool) -> None:
    """Record the memories as they are now, for the next summary to compare with."""
    versions = _versions(memories)
    storage.replace_table(layout.common_dir, "seen-piped", _VERSION | versions)
    # The first summary is the starting point for a terminal too, wherever it went.
    if at_terminal or not storage.read_table(layout.common_dir, "seen"):
        storage.replace_table(layout.common_dir, "seen", versions)


def record_left_out(layout: Layout, branch: str, labels: Mapping[str, str]) -> None:
    """Record the labels, by memory id, of the entries that this worktree's summary left out."""
    prefix = _worktree_prefix(layout)
    own = {prefix + text.digest(memory_id): label for memory_id, label in labels.items()}
    own[prefix + "branch"] = branch

    def replace(table: storage.Table) -> storage.Table:
        others = {key: value for key, value in table.items() if not key.startswith(prefix)}
        return others | _VERSION | own

    storage.update_table(layout.common_dir, "left-out", replace)


def left_out(layout: Layout, memories: Sequence[Memory]) -> LeftOut | None:
    """Return what `record_left_out` last recorded for this worktree, or None if it never has."""
    prefix = _worktree_prefix(layout)
    table = storage.read_table(layout.common_dir, "left-out")
    labels = {key.removeprefix(prefix): table[key] for key in table if key.startswith(prefix)}
    branch = labels.pop("branch", None)
    if not branch:
        return None
    # The hook knows a memory by its masked id, unless masking is off.
    by_digest = {
        text.digest(memory_id): memory
        for memory in memories
        for memory_id in (memory.id, masked_id(memory.id))
    }
    entries = [(label, by_digest[key]) for key, label in labels.items() if key in by_digest]
    return LeftOut(branch, entries, len(labels) - len(entries))


def claim_piped_alarm(layout: Layout, deleted_at: int) -> bool:
    """Record a piped alarm about the deletion at this time, and return whether it is new."""
    table = _VERSION | {"deleted-at": str(deleted_at)}
    is_first = table != storage.read_table(layout.common_dir, "alarm-piped")
    storage.replace_table(layout.common_dir, "alarm-piped", table)
    return is_first


def was_reminded_today(
    layout: Layout, branch: str | None, memory: Memory, *, at_terminal: bool
) -> bool:
    days = storage.read_table(layout.common_dir, "reminded")
    keys = (_reminder_key(branch, memory, True), _reminder_key(branch, memory, at_terminal))
    return _today() in map(days.get, keys)


def record_reminders(
    layout: Layout, branch: str | None, memories: Sequence[Memory], *, at_terminal: bool
) -> None:
    """Record these memories as shown today on this branch, and drop earlier days' records."""
    today = _today()

    def add(days: storage.Table) -> storage.Table:
        keys = [key for key, day in days.items() if day == today]
        keys += [_reminder_key(branch, memory, at_terminal) for memory in memories]
        return dict.fromkeys(keys, today)

    storage.update_table(layout.common_dir, "reminded", add)


def _versions(memories: Sequence[Memory]) -> storage.Table:
    return {text.digest(memory.id): memory.digest for memory in memories}


def _last_summary(layout: Layout, at_terminal: bool) -> storage.Table:
    if not at_terminal:
        piped = storage.read_table(layout.common_dir, "seen-piped")
        if piped.pop("version", None):
            return piped
    return storage.read_table(layout.common_dir, "seen")


def _worktree_prefix(layout: Layout) -> str:
    return text.digest(layout.top) + "/"


def _reminder_key(branch: str | None, memory: Memory, at_terminal: bool) -> str:
    return text.digest(f"{branch}\0{memory.id}" + ("" if at_terminal else "\0piped"))


def _today() -> str:
    return time.strftime("%Y-%m-%d")
