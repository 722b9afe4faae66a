"""What the git hooks have shown. Only digests are kept, since even a name is a memory's text.

Output that went to an agent or a git client may have reached nobody, so it is recorded apart. It is
not repeated there, but is still due at a terminal. What a terminal showed is used up for both.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.git.layout import Layout
from lore_hooks.memories.memory import Memory
from lore_hooks.state import storage
from lore_hooks.util import text

_VERSION = {"version": "1"}


class News(NamedTuple):
    new: list[Memory]
    changed: list[Memory]
    # The digests of the ids that were there, and are not.
    missing: set[str]


def _versions(memories: Sequence[Memory]) -> storage.Table:
    return {text.digest(memory.id): memory.digest for memory in memories}


def _last_summary(layout: Layout, at_terminal: bool) -> storage.Table:
    if not at_terminal:
        piped = storage.read_table(layout.common_dir, "seen-piped")
        if piped.pop("version", None):
            return piped
    return storage.read_table(layout.common_dir, "seen")


def since_last_summary(layout: Layout, memories: Sequence[Memory], *, at_terminal: bool) -> News:
    """Nothing is news before the first summary."""
    before = _last_summary(layout, at_terminal)
    news = News([], [], set(before))
    if not before:
        return news
    for memory in memories:
        key = text.digest(memory.id)
        news.missing.discard(key)
        version = before.get(key)
        if version is None:
            news.new.append(memory)
        elif version != memory.digest:
            news.changed.append(memory)
    return news


def _replace(layout: Layout, name: str, table: storage.Table) -> None:
    if table != storage.read_table(layout.common_dir, name):
        storage.update_table(layout.common_dir, name, lambda _: table)


def record_summary(layout: Layout, memories: Sequence[Memory], *, at_terminal: bool) -> None:
    versions = _versions(memories)
    _replace(layout, "seen-piped", _VERSION | versions)
    # The first summary is the starting point for a terminal too, wherever it went.
    if at_terminal or not storage.read_table(layout.common_dir, "seen"):
        _replace(layout, "seen", versions)


def claim_piped_alarm(layout: Layout, deleted_at: int) -> bool:
    """Return True the first time that it is asked about the deletion at this time."""
    table = _VERSION | {"deleted-at": str(deleted_at)}
    is_first = table != storage.read_table(layout.common_dir, "alarm-piped")
    _replace(layout, "alarm-piped", table)
    return is_first


def _reminder_key(branch: str | None, memory: Memory, at_terminal: bool) -> str:
    return text.digest(f"{branch}\0{memory.id}" + ("" if at_terminal else "\0piped"))


def _today() -> str:
    return time.strftime("%Y-%m-%d")


def was_reminded_today(
    layout: Layout, branch: str | None, memory: Memory, *, at_terminal: bool
) -> bool:
    days = storage.read_table(layout.common_dir, "reminded")
    keys = (_reminder_key(branch, memory, True), _reminder_key(branch, memory, at_terminal))
    return _today() in map(days.get, keys)


def record_reminders(
    layout: Layout, branch: str | None, memories: Sequence[Memory], *, at_terminal: bool
) -> None:
    """Earlier days' reminders are dropped."""
    today = _today()

    def add(days: storage.Table) -> storage.Table:
        keys = [key for key, day in days.items() if day == today]
        keys += [_reminder_key(branch, memory, at_terminal) for memory in memories]
        return dict.fromkeys(keys, today)

    storage.update_table(layout.common_dir, "reminded", add)
