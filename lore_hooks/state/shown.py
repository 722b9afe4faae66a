"""What the git hooks have shown. Only digests are kept, since even a name is a memory's text."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.git.layout import Layout
from lore_hooks.memories.memory import Memory
from lore_hooks.state import _tables
from lore_hooks.util import text


class News(NamedTuple):
    new: list[Memory]
    changed: list[Memory]
    # The digests of the ids that were there, and are not.
    missing: set[str]


def _versions(memories: Sequence[Memory]) -> _tables.Table:
    return {text.digest(memory.id): memory.digest for memory in memories}


def since_last_summary(layout: Layout, memories: Sequence[Memory]) -> News:
    """Nothing is news before the first summary."""
    before = _tables.read(layout.common_dir, "seen")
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


def record_summary(layout: Layout, memories: Sequence[Memory]) -> None:
    versions = _versions(memories)
    if versions != _tables.read(layout.common_dir, "seen"):
        _tables.update(layout.common_dir, "seen", lambda _: versions)


def _reminder_key(branch: str | None, memory: Memory) -> str:
    return text.digest(f"{branch}\0{memory.id}")


def _today() -> str:
    return time.strftime("%Y-%m-%d")


def was_reminded_today(layout: Layout, branch: str | None, memory: Memory) -> bool:
    days = _tables.read(layout.common_dir, "reminded")
    return days.get(_reminder_key(branch, memory)) == _today()


def record_reminders(layout: Layout, branch: str | None, memories: Sequence[Memory]) -> None:
    """Earlier days' reminders are dropped."""
    today = _today()

    def add(days: _tables.Table) -> _tables.Table:
        keys = [key for key, day in days.items() if day == today]
        keys += [_reminder_key(branch, memory) for memory in memories]
        return dict.fromkeys(keys, today)

    _tables.update(layout.common_dir, "reminded", add)
