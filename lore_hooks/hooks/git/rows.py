"""What both hooks show of a memory: its name and description, never its body."""

from collections.abc import Callable

from lore_hooks.git.change import Change
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_NAME = 40


def row(lead: str, memory: Memory, evidence: str, columns: int) -> str:
    """One line. If it is too long, the description is cut before the evidence is."""
    start = lead + text.clip(text.one_line(memory.name), MAX_NAME)
    if memory.description:
        start += ": " + text.one_line(memory.description)
    ending = text.one_line(evidence)
    if len(ending) > columns // 3:
        ending = ending.rpartition("/")[2]
    if ending:
        ending = f" ({text.fit(ending, columns // 3)})"
    return text.fit(text.fit(start, columns - text.width(ending)) + ending, columns)


def change_or_empty(read: Callable[[], Change]) -> Change:
    """If the change cannot be read, a hook stays quiet rather than warn on every command."""
    try:
        return read()
    except LoreError:
        return Change()


def warnings_note(project: Project) -> str:
    if not project.warnings:
        return ""
    return f" ({text.count(len(project.warnings), 'warning')}: see lore doctor)"
