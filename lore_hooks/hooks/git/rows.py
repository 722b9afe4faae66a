"""What both hooks show of a memory: its name and description, never its body."""

from collections.abc import Callable

from lore_hooks.git.change import Change
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_NAME = 40


def row(lead: str, memory: Memory, evidence: str, columns: int) -> str:
    """The description gives way first, so that the evidence stays in view."""
    start = lead + text.clip(text.one_line(memory.name), MAX_NAME)
    if memory.description:
        start += ": " + text.one_line(memory.description)
    ending = text.one_line(evidence)
    if len(ending) > columns // 3:
        ending = ending.rpartition("/")[2]
    ending = ending and f" ({text.fit(ending, columns // 3)})"
    return text.fit(text.fit(start, columns - text.width(ending)) + ending, columns)


def or_nothing(read: Callable[[], Change]) -> Change:
    """A change that git's data does not yield is no reason to speak up on every command."""
    try:
        return read()
    except LoreError:
        return Change()


def warnings_note(project: Project) -> str:
    number = len(project.warnings)
    return f" ({text.count(number, 'warning')}: see lore doctor)" if number else ""
